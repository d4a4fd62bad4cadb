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
const start = performance.now();
await page.goto(urlOf("million.html"));
await page.waitForSelector("#total");
console.log(`open: ${Math.round(performance.now() - start)} ms`);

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
  const milliseconds = await page.$eval(selector, (element) => {
    const clicked = performance.now();
    element.click();
    document.body.getBoundingClientRect(); // forces the layout
    return performance.now() - clicked;
  });
  console.log(`${name}: ${Math.round(milliseconds)} ms`);
}
await browser.close();
