// One browser and one tab for all the tests, and the ways in which they drive it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { after, afterEach, before } from "node:test";
import { cria, launchBrowser, simulate, urlOf } from "./browser.js";

export let page;
let browser;
const faults = [];

export const report = (...words) => JSON.parse(cria("report", "--format", "json", ...words));
export const values = (selector) =>
  page.$$eval(selector, (all) => all.map((element) => Number(element.dataset.value)));
export const texts = (selector) => page.locator(selector).allTextContents();
export const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
export const total = async () => (await values("#total"))[0];
// It asks the page, since page.url() hears of a change only a little later.
export const state = async () => new URLSearchParams(await page.evaluate("location.hash.slice(1)"));
export const click = (text) => page.getByText(text, { exact: true }).first().click();
export const box = (name) => page.locator(".box", { hasText: name }).first();

// The query makes it a new document, even if only the fragment differs.
let visits = 0;
export function open(file, fragment = "") {
  assert.ok(existsSync(file), `an earlier test should have made ${file}`);
  return page.goto(`${urlOf(file)}?${visits++}#${fragment}`);
}

// Another state of the page that is open, which costs less than opening it again.
export const show = (fragment) =>
  page.evaluate((hash) => {
    history.pushState(null, "", `#${hash}`);
    dispatchEvent(new PopStateEvent("popstate"));
  }, fragment);

export async function openReport(name, fragment = "", ...words) {
  cria("report", `${name}.ctf`, "--format", "html", "-o", `${name}.html`, ...words);
  await open(`${name}.html`, fragment);
}

export async function visitEveryView() {
  for (const key of "1234567") await page.keyboard.press(key);
}

export async function downloaded(button) {
  const [download] = await Promise.all([page.waitForEvent("download"), click(button)]);
  return readFileSync(await download.path(), "utf8");
}

// Each leaves its trace in NAME.ctf.
export function traceOcaml(name, source, rate = "1e-3") {
  writeFileSync(`${name}.ml`, source, "latin1");
  cria("profile", "--rate", rate, "-o", `${name}.ctf`, `${name}.ml`);
}

export function traceC(name, source, ...options) {
  writeFileSync(`${name}.c`, source, "latin1");
  execFileSync("cc", ["-g", "-fno-builtin", "-w", `${name}.c`, "-o", name]);
  cria("profile", ...options, "-o", `${name}.ctf`, "--", `./${name}`);
}

before(async () => {
  simulate("a.ctf", "1e-4", "1");
  cria("report", "a.ctf", "--format", "html", "-o", "a.html");
  browser = await launchBrowser();
  page = await browser.newPage({ viewport: { width: 1366, height: 900 } });
  page.setDefaultTimeout(120_000); // stops a hang, and is no measure of speed
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "request",
    (request) => /^(file|blob|data):/.test(request.url()) || faults.push(request.url()),
  );
});

afterEach(() => assert.deepEqual(faults.splice(0), []));
after(() => browser.close());
