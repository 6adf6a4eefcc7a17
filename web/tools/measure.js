// Visits pages as a user would, and prints what each cost as JSON. Run by bench/page.py.
import { launchBrowser } from "./rig.js";

const [repeats, ...urls] = process.argv.slice(2);
const browser = await launchBrowser();

/** @param {import("playwright-core").Page} page */
function mapIsDrawn(page) {
  return page.waitForFunction(() => {
    const isIdle = document.querySelector(".map-panel")?.ariaBusy === "false";
    return isIdle && document.querySelector(".heat-map canvas:not([hidden])") && performance.now();
  });
}

/** The milliseconds until incidents and map are drawn, and the bytes of the largest view.
 * @param {string} url @param {boolean} explores */
async function visit(url, explores) {
  const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
  page.setDefaultTimeout(300_000);
  /** The largest reply from each path: a view asks each at most once. @type {Map<string, number>} */
  const largest = new Map();
  page.on("response", (reply) => {
    const path = new URL(reply.url()).pathname;
    largest.set(path, Math.max(largest.get(path) ?? 0, Number(reply.headers()["content-length"])));
  });
  await page.goto(url);
  const ms = await (await mapIsDrawn(page)).jsonValue();
  const steps = [
    () => page.getByLabel("Order").selectOption("failures"),
    ...Array(3).fill(() => page.getByRole("button", { name: "Zoom in" }).click()),
    () => page.getByLabel("Find sources").fill("1"),
    () => page.getByRole("button", { name: "The round before" }).click(),
    () => page.goto(`${url}#target=target1`),
    () => page.getByText("Recent probes").waitFor(),
    () => page.goto(`${url}#source=source2&target=target1`),
    () => page.getByText("The source, elsewhere").waitFor(),
  ];
  for (const step of explores ? steps : []) {
    await step();
    await mapIsDrawn(page);
  }
  await page.close();
  return { ms: Number(ms), bytes: [...largest.values()].reduce((sum, size) => sum + size) };
}

const results = urls.map(() => ({ ms: /** @type {number[]} */ ([]), bytes: 0 }));
for (let repeat = 1; repeat <= Number(repeats); repeat++) {
  for (const [at, url] of urls.entries()) {
    const { ms, bytes } = await visit(url, repeat === Number(repeats));
    results[at] = { ms: [...results[at].ms, ms], bytes };
  }
}
await browser.close();
console.log(JSON.stringify(results));
