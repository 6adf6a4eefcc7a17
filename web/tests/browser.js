import assert from "node:assert/strict";
import { launchBrowser } from "../tools/rig.js";

export const HOSTILE = `</script><!--<img src=x onerror="window.hacked=1">`;

/** Wraps a test, which gets a page that must log no error and ask only for what `open` allowed. */
export function withPage(run, options = {}) {
  return async (context) => {
    const browser = await launchBrowser();
    context.after(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
    page.setDefaultTimeout(30_000);
    const visit = { page, errors: [], base: "", context };
    visit.open = (url) => {
      visit.base = url.split("#")[0];
      return page.goto(url);
    };
    page.on("pageerror", (error) => visit.errors.push(error.stack));
    page.on("console", (line) => line.type() === "error" && visit.errors.push(line.text()));
    page.on("request", (request) => {
      if (!request.url().startsWith(visit.base)) visit.errors.push(`asked for ${request.url()}`);
    });
    await run(visit);
    assert.deepEqual(visit.errors, []);
  };
}

export async function assertHostileNameIsText(page) {
  await page.getByText(HOSTILE).first().waitFor();
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.evaluate(() => window.hacked), undefined);
}

export async function assertFitsItsWidth(page) {
  const [needed, given] = await page.evaluate(() => [
    document.documentElement.scrollWidth,
    innerWidth,
  ]);
  assert.ok(needed <= given, `${needed} pixels wide in a window of ${given}`);
}

/** How many pixels of a canvas have a colour of the style sheet, and the topmost one's height. */
export function pixelsOf(canvas, name) {
  return canvas.evaluate((node, name) => {
    const hex = getComputedStyle(node).getPropertyValue(`--${name}`).trim();
    const wanted = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
    const { data } = node.getContext("2d").getImageData(0, 0, node.width, node.height);
    const found = { count: 0, top: 1 };
    for (let at = data.length - 4; at >= 0; at -= 4) {
      if (
        data[at + 3] < 100 ||
        wanted.some((value, channel) => Math.abs(data[at + channel] - value) > 6)
      )
        continue;
      found.count++;
      found.top = at / data.length;
    }
    return found;
  }, name);
}

/** What the map says of each cell, reached by keys from the one that it is on. */
export async function readCells(page, keys) {
  const said = [];
  for (const key of keys) {
    await page.keyboard.press(key);
    said.push(await page.locator(".readout").textContent());
  }
  return said;
}
