import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import test from "node:test";
import { eventually, freePort, scratchFolder, sonde, startSonde } from "../tools/rig.js";
import {
  assertFitsItsWidth,
  assertHostileNameIsText,
  HOSTILE,
  pixelsOf,
  readCells,
  withPage,
} from "./browser.js";

/** A web server on loopback for the length of a test. Returns its address. */
async function listen(context, answer) {
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  context.after(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

async function serve(context, mesh, settings = {}) {
  const [port, path] = [await freePort(), join(scratchFolder(), "sonde.yml")];
  const meshes = [
    { name: "storage", round: "1s", probe: { kind: "http", timeout: "1s" }, ...mesh },
  ];
  writeFileSync(path, JSON.stringify({ listen: `127.0.0.1:${port}`, meshes, ...settings }));
  const start = async () => {
    const server = await startSonde(["serve", path], port);
    context.after(server.stop);
    return server;
  };
  return { ...(await start()), start };
}

/** Three sources, and three targets: one is down while `world.isBroken`, and one is resting. */
async function smallMesh(context, world = { isBroken: true }) {
  const web = await listen(context, ({ url }, reply) => {
    reply.writeHead(url === "/down" && world.isBroken ? 503 : 200).end();
  });
  return {
    sources: ["a", "b", "c"].map((name) => ({ name, via: "local" })),
    targets: [
      { name: HOSTILE, address: `${web}/down`, labels: { site: HOSTILE } },
      { name: "fine", address: web },
      { name: "resting", address: web },
    ],
    maintenance: [{ until: "2200-01-01T00:00:00Z", endpoints: "resting" }],
  };
}

test(
  "a fault injected into the demo appears, is explained, and clears",
  withPage(async ({ page, open, context }) => {
    const port = await freePort();
    const demo = await startSonde(
      ["demo", "--port", `${port}`, "--round", "2s", "--rounds", "30"],
      port,
    );
    context.after(demo.stop);
    assert.equal((await fetch(demo.url)).headers.get("x-frame-options"), "SAMEORIGIN");
    await open(demo.url);
    const [, target] = await eventually(() =>
      /a target fails for everyone: (\w+)/.exec(demo.output),
    );
    const incident = page.getByRole("listitem").filter({ hasText: target });
    await incident.filter({ hasText: "confirmed" }).getByRole("link").click();
    const details = page.getByRole("region", { name: "Details" });
    await details.getByText(`Target ${target}`).waitFor();
    await details.getByText("503").waitFor();
    await details
      .getByRole("row")
      .filter({ has: page.locator(".fail") })
      .first()
      .getByRole("link")
      .click();
    await details.getByText(`target ${target}:`).waitFor();
    await incident.filter({ hasText: "confirmed" }).waitFor({ state: "detached" });
    await page.getByText("Lately resolved").click();
    await incident.filter({ hasText: "resolved" }).waitFor();
    await page.getByText(/% right/).waitFor();
  }),
);

test(
  "by keyboard, narrow, dark and under a prefix; and back in time",
  withPage(
    async ({ page, open, context }) => {
      const world = { isBroken: true };
      const server = await serve(context, await smallMesh(context, world));
      const proxy = await listen(context, (asked, reply) => {
        const url = server.url + asked.url.replace(/^\/ops\/sonde\/?/, "");
        const pass = (answer) => answer.pipe(reply.writeHead(answer.statusCode, answer.headers));
        asked.pipe(
          request(url, { method: asked.method, headers: asked.headers }, pass).on("error", () =>
            reply.destroy(),
          ),
        );
      });
      await open(`${proxy}/ops/sonde`);
      await page.getByRole("heading", { name: "1 incident" }).waitFor();
      await assertHostileNameIsText(page);
      await eventually(
        async () => (await pixelsOf(page.locator(".heat-map canvas"), "fail-measured")).count,
      );
      await page.getByRole("application").focus();
      const said = await readCells(page, [
        "ArrowDown",
        "ArrowRight",
        "ArrowRight",
        "ArrowLeft",
        "ArrowLeft",
        "Enter",
      ]);
      assert.equal(said[0], `b → ${HOSTILE}: measured failing`);
      assert.match(said[1], /b → fine: \w+ ok/);
      assert.equal(said[2], "b → resting: in maintenance");
      await page.getByText("The source, elsewhere").waitFor();
      await page.getByRole("button", { name: "Probe now" }).press("Enter");
      await page.getByRole("status").getByText("503").waitFor();
      await assertFitsItsWidth(page);

      await page.reload();
      await page.getByRole("heading", { name: `b → ${HOSTILE}` }).waitFor();
      await assertHostileNameIsText(page);
      await page.keyboard.press("Escape");
      await page.getByRole("region", { name: "Details" }).waitFor({ state: "detached" });

      world.isBroken = false;
      await page.getByRole("heading", { name: "No incidents" }).waitFor();
      await page.getByRole("slider").fill("1");
      await page.getByText("in the past: round 1,").waitFor();
      assert.match(page.url(), /round=1\b/);
      await page.getByRole("button", { name: "The round after" }).click();
      await page.getByText("in the past: round 2,").waitFor();
      assert.ok((await pixelsOf(page.locator(".heat-map canvas"), "fail-measured")).count > 0);
      await page.getByRole("button", { name: "Back to live" }).click();
      await eventually(
        async () => !(await pixelsOf(page.locator(".heat-map canvas"), "fail-measured")).count,
      );
    },
    { viewport: { width: 380, height: 700 }, colorScheme: "dark" },
  ),
);

test(
  "it asks for a token, and says when it has lost the server",
  withPage(async ({ page, open, context, errors }) => {
    const credentials = join(scratchFolder(), "credentials");
    sonde(["credentials", credentials, "--host", "127.0.0.1"]);
    const server = await serve(context, await smallMesh(context), {
      tokens: join(credentials, "tokens"),
    });
    for (const path of ["overview", "map", "endpoint?source=a"]) {
      assert.equal((await fetch(`${server.url}page/${path}`)).status, 401);
    }
    const give = async (label, token) => {
      await page.getByLabel(label, { exact: true }).fill(token);
      await page.keyboard.press("Enter");
    };
    const tokenOf = (role) => readFileSync(join(credentials, `${role}.token`), "utf8").trim();
    await open(`${server.url}#source=a&target=fine`);
    await give("Token", "wrong");
    await page.getByText("Refused: a valid token is needed").waitFor();
    await give("Token", tokenOf("read"));
    await page.getByRole("button", { name: "Probe now" }).click();
    await give("Admin token", tokenOf("admin"));
    await page.getByRole("status").getByText("a → fine: ok").waitFor();

    await server.stop();
    await page.getByRole("alert").getByText("Lost the server").waitFor();
    await server.start();
    await page.getByRole("alert").waitFor({ state: "hidden" });

    await page.route("**/page/overview", async (route) => {
      const json = await (await route.fetch()).json();
      await route.fulfill({
        json: { ...json, time: new Date(Date.now() + 600_000).toISOString() },
      });
    });
    await page.getByText("The data is stale: storage has closed no round for 10 min").waitFor();
    await page.unrouteAll({ behavior: "ignoreErrors" });
    // The browser itself logs each refusal and each lost connection.
    errors.splice(
      0,
      Infinity,
      ...errors.filter((text) => !text.startsWith("Failed to load resource")),
    );
  }),
);

test(
  "zoomed out, one failing pair of a large mesh shows",
  withPage(async ({ page, open, context }) => {
    const names = (prefix) => Array.from({ length: 600 }, (_, at) => prefix + at);
    const server = await serve(context, {
      sources: names("ce").map((name) => ({ name, via: "push" })),
      targets: names("se").map((name) => ({ name, address: "http://127.0.0.1:1" })),
    });
    const report = (source, fails) => {
      const results = names("se").map((target) => ({
        id: source + target,
        target,
        mesh: "storage",
        age: 0,
        status: target === fails ? "fail" : "ok",
      }));
      const body = JSON.stringify({ source, results });
      return fetch(`${server.url}api/v1/results`, {
        method: "POST",
        body,
        headers: { "Content-Type": "application/json" },
      });
    };
    assert.ok((await report("ce300", "se411")).ok);
    const { probes } = await (
      await fetch(`${server.url}api/v1/explain?source=ce300&target=se411`)
    ).json();
    const time = Date.parse(probes[0].time) + 1;
    await eventually(
      async () => (await (await fetch(`${server.url}page/map`)).json()).start > probes[0].time,
    );

    await open(`${server.url}#time_ms=${time}`);
    await page.getByText(/A cell is the worst of \d+ × \d+ pairs/).waitFor();
    assert.ok((await pixelsOf(page.locator(".heat-map canvas"), "fail-few")).count > 0);
    await page.getByLabel("Order").selectOption("failures");
    await page.getByRole("application").focus();
    await page
      .getByText(/ce300 and \d+ more → se411 and \d+ more: at worst measured failing/)
      .waitFor();
    await page.keyboard.press("Enter");
    await page.getByText("ce300 → se411: measured failing").waitFor();
    await page.getByLabel("Find sources").fill("CE30");
    await page.getByText("Rows: 11 sources").waitFor();
  }),
);

test(
  "a target that slows down is shown as a change, with its plot, and pages nobody",
  withPage(async ({ page, open, context }) => {
    const world = { delay: 20, told: "" };
    const web = await listen(context, (asked, reply) => {
      asked.on("data", (news) => (world.told += news));
      setTimeout(() => reply.end(), asked.url === "/slow" ? world.delay : 50);
    });
    const mesh = {
      round: "200ms",
      probe: { kind: "http", timeout: "200ms" },
      sources: [{ name: "a", via: "local" }],
      targets: [
        { name: HOSTILE, address: `${web}/slow` },
        { name: "fine", address: web },
      ],
    };
    const server = await serve(context, mesh, { webhooks: [`${web}/hook`] });
    const status = async () => (await fetch(`${server.url}api/v1/status`)).json();
    await eventually(async () => (await status()).meshes[0].rounds > 45);
    world.delay = 90;
    const change = await eventually(async () =>
      (await status()).incidents.find(({ regime }) => regime?.after > 0.08),
    );
    assert.deepEqual([change.kind, change.subject, change.quiet], ["regime", HOSTILE, true]);
    assert.match(sonde(["status", "--server", server.url]), /confirmed, quiet +storage +regime/);

    await open(server.url);
    await page.getByRole("heading", { name: /; \d change/ }).waitFor();
    await assertHostileNameIsText(page);
    const plot = page.getByRole("figure", { name: `Latency of ${HOSTILE}` });
    await eventually(async () => (await pixelsOf(plot.locator("canvas"), "series-0")).count > 100);
    await assertFitsItsWidth(page);

    world.delay = 20;
    await plot.waitFor({ state: "detached" });
    await page.getByText("Lately resolved").click();
    await page
      .getByRole("link", { name: change.summary.split(" from ")[0] })
      .last()
      .click();
    await plot.waitFor();
    assert.doesNotMatch(world.told, /"kind":"regime"/);
  }),
);
