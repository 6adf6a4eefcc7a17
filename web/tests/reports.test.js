import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { pathToFileURL } from "node:url";
import { eventually, scratchFolder, sonde } from "../tools/rig.js";
import {
  assertFitsItsWidth,
  assertHostileNameIsText,
  HOSTILE,
  pixelsOf,
  readCells,
  withPage,
} from "./browser.js";

const folder = scratchFolder();
const file = join(folder, "report.html");
const QUOTED = `"${HOSTILE.replaceAll('"', '""')}"`;
const range = (count) => Array.from({ length: count }, (_, at) => at);

/** Seeded, and uniform from -0.5 to 0.5. */
function noise() {
  let state = 1;
  return () => (state = (state * 48271) % 2147483647) / 2147483647 - 0.5;
}

function traceOf(rounds, sources, targets, fails) {
  const rows = range(rounds).flatMap((round) =>
    sources.flatMap((source, s) =>
      targets.map(
        (target, t) => `${1.7e9 + 60 * round},${source},${target},${fails(s, t) ? "fail" : "ok"}`,
      ),
    ),
  );
  return `time,source,target,status\n${rows.join("\n")}\n`;
}

const named = (prefix, count) => range(count).map((at) => prefix + at);
const TRACE = traceOf(
  24,
  named("ce", 10),
  [QUOTED, ...named("se", 9)],
  (_, target) => target === 0,
);

/** Runs a command, opens its report, and returns its JSON. */
async function report(open, command, input) {
  const json = sonde([...command.split(" "), "-", "--json", "--report", file], input);
  await open(pathToFileURL(file).href);
  return JSON.parse(json);
}

test(
  "replay shows its scores, its charts and any round",
  withPage(async ({ page, open }) => {
    const { results } = await report(
      open,
      "replay --method causes,sweep --budget 10%,30% --repeats 2",
      TRACE,
    );
    const row = await page.locator("tbody tr").nth(2).locator("td").allTextContents();
    assert.deepEqual(row.slice(0, 2), ["sweep", "10%"]);
    assert.equal(row[6], ((results[4].mcc + results[5].mcc) / 2).toFixed(3));
    assert.equal(await page.locator(".boxes polygon").count(), 4);
    await page.getByLabel("Score").selectOption("precision");
    for (const title of [
      "Precision over time",
      "Precision against budget",
      "Calibration",
      "Durations",
    ]) {
      await page.getByRole("figure", { name: title }).scrollIntoViewIfNeeded();
      await page.getByRole("figure", { name: title }).locator("canvas").waitFor();
    }

    // In its first round a sweep has probed a tenth of the pairs, so it misses most failures.
    await page.getByLabel("Method").selectOption("2");
    await page.getByRole("slider").fill("0");
    await page.getByText(/2023-11-14 22:13:20 UTC: (7|8|9|10) missed, 0 false alarms/).waitFor();
    await page.getByRole("application", { name: "Truth" }).focus();
    await assertHostileNameIsText(page);
    await page.setViewportSize({ width: 380, height: 700 });
    await eventually(() => assertFitsItsWidth(page).then(() => true), 10);
  }),
);

test(
  "complete names the cause, and its map is searched",
  withPage(async ({ page, open }) => {
    await report(open, "complete", TRACE);
    assert.equal(await page.locator("tbody td").first().textContent(), HOSTILE);
    await assertHostileNameIsText(page);
    await page.getByLabel("Find targets").fill("SE3");
    await page.getByText("Rows: 10 sources. Columns: 1 target.").waitFor();
    await page.getByRole("application").focus();
    assert.deepEqual(await readCells(page, ["ArrowDown"]), ["ce1 → se3: measured ok"]);
  }),
);

test(
  "shared failures sit together",
  withPage(async ({ page, open }) => {
    // Two blocks of one size, whose members alternate with each other and with sound endpoints.
    const fails = (source, target) => source % 3 > 0 && source % 3 === target % 3;
    await report(
      open,
      "complete --method sweep",
      traceOf(1, named("a", 12), named("b", 12), fails),
    );
    await page.getByText("Rows: 12 sources").waitFor();
    await page.getByRole("application").focus();
    const column = await readCells(page, ["Home", ...Array(11).fill("ArrowDown")]);
    assert.deepEqual(
      column.map((words) => words.endsWith("failing")),
      range(12).map((at) => at < 4),
    );
  }),
);

test(
  "a series shows its regimes, and residuals without its correlation",
  withPage(async ({ page, open }) => {
    const random = noise();
    let state = 0;
    const rows = range(1200).map(
      (at) => `${(state = 0.8 * state + random()) + (at < 600 ? 0 : 9)},${random()}`,
    );
    const { series } = await report(open, "segment", `${QUOTED},calm\n${rows.join("\n")}\n`);
    await assertHostileNameIsText(page);
    const first = page.locator("#series-1");
    assert.deepEqual(await first.locator("tbody a").allTextContents(), [
      "0",
      String(series[0].breaks[0]),
    ]);
    await first.getByText(series[0].changes[0].summary).waitFor();
    const canvas = first.locator("canvas").first();
    const before = await canvas.evaluate((node) => node.toDataURL());
    await first.getByRole("button", { name: "Zoom in" }).click();
    await eventually(async () => before !== (await canvas.evaluate((node) => node.toDataURL())));

    const { extra } = JSON.parse(await page.locator("#data").textContent());
    const { correlations } = extra[0].segments[0];
    assert.equal(correlations.length, 20);
    assert.ok(correlations.every((value) => Math.abs(value) < 0.15) && correlations.some(Boolean));
  }),
);

test(
  "a long series is thinned, and keeps a spike of one point",
  withPage(async ({ page, open }) => {
    const random = noise();
    const values = range(200_000).map((at) => (at === 123_457 ? 50 : random()));
    await report(open, "segment --max-order 1", `load\n${values.join("\n")}\n`);
    await page.getByText("Of 200,000 points, the lowest and highest of every 5").waitFor();
    assert.ok(statSync(file).size < 3e6);
    assert.ok((await pixelsOf(page.locator("canvas").first(), "series-0")).top < 0.25);
    const { extra } = JSON.parse(await page.locator("#data").textContent());
    assert.equal(extra[0].x[extra[0].y.indexOf(50)], 123_457);
  }),
);

test(
  "workload has an overview of its sites, and marks their provisional stretch",
  withPage(async ({ page, open }) => {
    const jobs = range(600).map((at) => {
      const time = 1.7e9 + 1800 * at;
      return `${at % 3 ? QUOTED : "lyon"},${time},${time + 60},${time + 4000 + 40 * at}`;
    });
    const { series } = await report(
      open,
      "workload",
      `site,submit,start,end\n${jobs.join("\n")}\n`,
    );
    await assertHostileNameIsText(page);
    assert.equal(await page.locator(".spark").count(), 2);
    await page.getByRole("link", { name: "lyon" }).click();
    const canvas = page.locator("#series-2 canvas").first();
    await canvas.waitFor();
    // Lyon's last job is also its longest, and stays for 27,880 seconds.
    const from = new Date(1000 * 3600 * Math.ceil((1.7e9 + 1800 * 599 - 27_880) / 3600));
    assert.deepEqual(new Date(series[1].provisional_time), from);
    const words = from.toISOString().slice(0, 16).replace("T", " ");
    await page.locator("#series-2").getByText(`Provisional from ${words}`).waitFor();
    assert.ok((await pixelsOf(canvas, "muted")).top < 0.1, "the hatching reaches the top");
  }),
);

test(
  "experiment draws each of its tables",
  withPage(async ({ page, open }) => {
    const trace = sonde("simulate mesh --sources 10 --targets 12 --rounds 15".split(" "));
    const { tables } = await report(open, "experiment --repeats 1", trace);
    const titles = tables.map(({ number, title }) => `Table ${number}. ${title}`);
    assert.deepEqual(await page.locator("h2").allTextContents(), titles);
    await page.locator(".uplot").first().waitFor();
  }),
);

test(
  "forecast draws its interval, or its backtest",
  withPage(async ({ page, open }) => {
    const random = noise();
    const table = `${QUOTED}\n${range(400).map(random).join("\n")}\n`;
    await report(open, "forecast --horizon 12", table);
    await assertHostileNameIsText(page);
    await eventually(async () => (await pixelsOf(page.locator("canvas"), "series-1")).count);
    const { series } = await report(open, "forecast --horizon 12 --backtest", table);
    await assertHostileNameIsText(page);
    const methods = await page.locator("td:first-child").allTextContents();
    assert.deepEqual(
      methods,
      series[0].scores.map(({ method }) => method),
    );
  }),
);

test("a report overwrites no input, and a failed command leaves none", () => {
  const [input, output] = [join(folder, "trace.csv"), join(folder, "never.html")];
  writeFileSync(input, TRACE);
  assert.throws(() => sonde(["replay", input, "--report", input]), { status: 2 });
  assert.equal(readFileSync(input, "utf8"), TRACE);
  assert.throws(() => sonde(["replay", input, "--estimates", output, "--report", output]), {
    status: 2,
  });
  assert.throws(() => sonde(["segment", "-", "--report", output], ""), { status: 2 });
  assert.ok(!existsSync(output));
});
