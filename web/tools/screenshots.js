// Makes the pictures in docs/images from simulated data. Run by scripts/screenshots.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { freePort, launchBrowser, ROOT, scratchFolder, sonde, startSonde } from "./rig.js";

const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, timezoneId: "UTC" });
page.setDefaultTimeout(90_000);
/** @param {string} name */
const shoot = (name, fullPage = false) =>
  page.screenshot({ path: join(ROOT, "docs", "images", name), fullPage });

const port = await freePort();
const demo = await startSonde(
  ["demo", "--port", `${port}`, "--round", "2s", "--rounds", "30"],
  port,
);
await page.goto(demo.url);
const incidents = page.getByRole("listitem").filter({ hasText: "confirmed" });
await incidents.filter({ hasText: /worker\d+/ }).waitFor();
await page.getByText("round 6,").waitFor();
await shoot("page.png", true);
await demo.stop();

const folder = scratchFolder();
const [trace, report] = [join(folder, "simulated.csv"), join(folder, "report.html")];
writeFileSync(trace, sonde("simulate mesh --sources 40 --targets 50 --rounds 120".split(" ")));
sonde(["replay", trace, "--warmup", "10", "--report", report]);
await page.goto(pathToFileURL(report).href);
await page.locator(".uplot").first().waitFor();
await shoot("report.png");
await browser.close();
