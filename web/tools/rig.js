// What the tests, the benchmark and the screenshots share: a browser, and Sonde on loopback.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const SONDE = process.env.SONDE ?? join(ROOT, "build", "sonde");

/** Starts $CHROMIUM, or else the chromium on the path. */
export function launchBrowser() {
  const places = (process.env.PATH ?? "").split(delimiter).map((dir) => join(dir, "chromium"));
  const executablePath = process.env.CHROMIUM ?? places.find(existsSync);
  if (!executablePath) throw new Error("install chromium, or set CHROMIUM to its path");
  // No name resolves, so neither the browser nor a page can reach beyond loopback.
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ];
  return chromium.launch({ executablePath, args });
}

/** A folder that goes when the process does. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "sonde-web-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs a command to its end. @param {string[]} args @param {string} [input] */
export function sonde(args, input) {
  return execFileSync(SONDE, args, { input, encoding: "utf8", maxBuffer: 1 << 30, stdio: "pipe" });
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return port;
}

/**
 * The first value of `look` that is truthy. An exception counts as not yet.
 * @template T
 * @param {() => T | Promise<T>} look
 */
export async function eventually(look, seconds = 60) {
  let cause;
  for (const end = Date.now() + 1000 * seconds; Date.now() < end; await sleep(50)) {
    try {
      const value = await look();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
  }
  throw new Error(`never came true: ${look}`, { cause });
}

/** Runs `serve` or `demo`, and waits until it answers. @param {string[]} args @param {number} port */
export async function startSonde(args, port) {
  const child = spawn(SONDE, args, { stdio: ["ignore", "pipe", "pipe"] });
  const ended = once(child, "exit");
  const stop = async () => {
    child.kill("SIGKILL");
    await ended;
  };
  process.on("exit", stop);
  const server = { url: `http://127.0.0.1:${port}/`, output: "", stop };
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (text) => (server.output += text));
  await eventually(
    async () => child.exitCode !== null || (await fetch(`${server.url}-/healthy`)).ok,
  );
  if (child.exitCode !== null) throw new Error(server.output);
  return server;
}
