// Measures the viewer on a trace or a saved census, or else on a trace of a million samples. From a
// scratch folder:
//
//   BUILD=BUILD_FOLDER CRIA=BUILD_FOLDER/bin/cria node testsuite/viewer/benchmark.js [FILE]
import { statSync } from "node:fs";
import { cria, launchBrowser, simulate, urlOf } from "./browser.js";

const file = process.argv[2] ?? "million.ctf";
if (!process.argv[2]) simulate(file, "1e-2", "1");
cria("report", file, "--format", "html", "-o", "measured.html");
console.log(`page: ${(statSync("measured.html").size / 1e6).toFixed(1)} MB`);

const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1366, height: 800 } });
const session = await page.context().newCDPSession(page);
await session.send("Performance.enable", { timeDomain: "threadTicks" });

// The CPU time of the page's thread, which a busy machine does not inflate.
let spent = 0;
async function reportTime(name) {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  const { metrics } = await session.send("Performance.getMetrics");
  const total = metrics.find((metric) => metric.name === "ThreadTime").value;
  console.log(`${name}: ${Math.round(1000 * (total - spent))} ms`);
  spent = total;
}

await page.goto(urlOf("measured.html"));
await reportTime("open");

const traceClicks = {
  "another measure": ".tile",
  table: ".tab:nth-child(2)",
  "a site": "#amounts a",
  "close it": "#details .button",
  "flame graph": ".tab:nth-child(3)",
  zoom: ".box:nth-child(4)",
  "turn it over": "[data-key='inverted=yes']",
  source: ".tab:nth-child(4)",
  retainers: ".tab:nth-child(5)",
  histograms: ".tab:nth-child(6)",
  "a filter": ".bin",
};
const censusClicks = {
  zoom: ".cell",
  types: ".tab:nth-child(2)",
  tree: ".tab:nth-child(3)",
  shared: ".tab:nth-child(4)",
  duplicates: ".tab:nth-child(5)",
  map: ".tab",
};
const clicks = (await page.locator("#map").count()) ? censusClicks : traceClicks;
for (const [name, selector] of Object.entries(clicks)) {
  await page.evaluate((target) => document.querySelector(target).click(), selector);
  await reportTime(name);
}
await browser.close();
