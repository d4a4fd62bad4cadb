// Measures the viewer on a trace of a million samples. From a scratch folder:
//
//   BUILD=BUILD_FOLDER CRIA=BUILD_FOLDER/bin/cria node testsuite/viewer/benchmark.js [TRACE]
import { statSync } from "node:fs";
import { cria, launchBrowser, simulate, urlOf } from "./browser.js";

const trace = process.argv[2] ?? "million.ctf";
if (!process.argv[2]) simulate(trace, "1e-2", "1");
cria("report", trace, "--format", "html", "-o", "million.html");
console.log(`page: ${(statSync("million.html").size / 1e6).toFixed(1)} MB`);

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

await page.goto(urlOf("million.html"));
await reportTime("open");

const clicks = {
  "another measure": ".tile",
  table: ".tab:nth-child(2)",
  "a site": "#amounts a",
  "close it": "#details .button",
  "flame graph": ".tab:nth-child(3)",
  zoom: ".box:nth-child(4)",
  "turn it over": "[data-key='inverted=yes']",
  histograms: ".tab:nth-child(6)",
  "a filter": ".bin",
};
for (const [name, selector] of Object.entries(clicks)) {
  await page.evaluate((target) => document.querySelector(target).click(), selector);
  await reportTime(name);
}
await browser.close();
