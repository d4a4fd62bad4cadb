// For each scenario, the page says what the JSON says. For those in OCaml, that is the true answer.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { cria } from "./browser.js";
import { open, openReport, page, report, show, sum, texts, total, values } from "./session.js";

const FOLDER = `${process.env.TESTSUITE}/scenarios`;
const FIELDS = { allocated: "allocated", peak: "live_at_peak", end: "live_at_end" };
const WINDOWS = [
  [0.2, 0.5],
  [0.6, 0.8],
]; // as shares of the run

function assertTruth(sites, { file, line, metric, bytes, type, retained_by: root, ...rest }) {
  const here = sites.filter((site) => site.file.endsWith(file) && site.line === line);
  const found = sum(here.map((site) => site[metric]));
  assert.ok(Math.abs(found - bytes) < 0.15 * bytes, `${file}:${line} has ${found}, not ${bytes}`);
  const [site] = here.sort((a, b) => b[metric] - a[metric]);
  if (type) assert.equal(site.type.replace(/^.*\./, ""), type);
  if (root) assert.equal(site.retained_by[0], root);
  assert.ok(site.findings.includes(rest.finding), `${file}:${line} has ${site.findings}`);
  assert.deepEqual(
    site.findings.filter((kind) => rest.not_findings.includes(kind)),
    [],
  );
}

// Sums of the same samples differ by their rounding.
function assertClose(got, expected, what) {
  assert.equal(got.length, expected.length, what);
  got.forEach((value, i) =>
    assert.ok(Math.abs(value - expected[i]) <= 2, `${what}: ${got} and ${expected}`),
  );
}

const falling = (rows, field) =>
  rows
    .map((row) => row[field])
    .filter(Boolean)
    .sort((a, b) => b - a);

// The rows of the table that is shown, but for the one that has the rest.
const listed = async () => (await values("#amounts tbody tr:has(a)")).filter(Boolean);

async function assertTables(fragment, expected, field) {
  const lists = { "": expected.user_sites, type: expected.types, root: expected.retainers };
  for (const group of Object.keys(lists)) {
    await show(`${fragment}&view=table&rows=999&group=${group}`);
    const rows = (lists[group] ?? []).filter(({ name }) => name !== "(unknown)");
    assertClose(await listed(), falling(rows, field), `${fragment} by ${group}`);
  }
  assertClose([await total()], [sum(expected.user_sites.map((site) => site[field]))], fragment);
}

async function assertAnswers(expected, isNative) {
  await show("");
  assert.equal(await page.textContent(".headline"), expected.headline);
  assert.deepEqual(
    await texts("#findings .advice"),
    expected.findings.map(({ advice }) => advice),
  );
  const totals = ["allocated", ...(isNative ? [] : ["promoted"]), "peak_live", "live_at_end"];
  assert.deepEqual(
    await values("[data-total]"),
    totals.map((name) => expected[`${name}_bytes`]),
  );
  await show("view=table&measure=allocated&rows=999");
  const rows = await page.$$eval("#amounts tbody tr", (all) =>
    all.map((row) => [
      Number(row.dataset.value),
      row.querySelector(".type")?.textContent,
      row.querySelector(".holder")?.textContent,
      row.querySelectorAll(".badge").length,
    ]),
  );
  const sites = expected.user_sites.map((site) => [
    site.allocated_bytes,
    site.type,
    site.retained_by?.[0],
    site.findings.length,
  ]);
  const inOrder = (list) => list.map((row) => JSON.stringify(row)).sort();
  assert.deepEqual(inOrder(rows), inOrder(sites));
}

// A filter chooses among the samples, and changes no judgement of them.
async function assertFilters(name, whole) {
  const [site] = whole.user_sites.toSorted((a, b) => b.live_at_peak_bytes - a.live_at_peak_bytes);
  const at = (0.7 * whole.duration_s).toFixed(6);
  for (const filter of ["focus", "hide"]) {
    const expected = report(`${name}.ctf`, "--at", at, `--${filter}`, site.function);
    await show(`measure=moment&at=${at}&${filter}=${encodeURIComponent(site.function)}`);
    assertClose([await total()], [expected.live_at_end_bytes], filter);
  }
  const hidden = report(`${name}.ctf`, "--hide", site.function);
  assert.equal(hidden.peak_live_bytes, whole.peak_live_bytes);
  const stacks = cria("report", "--format", "folded", "--metric", "peak", `${name}.ctf`);
  const samples = sum(stacks.match(/\d+$/gm).map(Number));
  assertClose(
    [(samples * whole.allocated_bytes) / whole.samples],
    [whole.peak_live_bytes],
    "folded",
  );
}

async function assertSignificance(older, newer) {
  const { allocated } = JSON.parse(cria("diff", older, newer, "--format", "json"));
  cria("view", "--compare", older, newer, "--no-open", "-o", "two.html");
  await open("two.html", "measure=allocated&rows=999");
  assert.equal(await page.textContent(".headline"), allocated.headline);
  assert.deepEqual(
    await values("#changes tbody tr:not(.faint)"),
    allocated.user_sites.filter((site) => site.significant).map((site) => site.change_bytes),
  );
  const isGrey = await page.$eval(".box", ({ classList }) => classList.contains("same"));
  assert.equal(isGrey, !allocated.significant);
}

// Each leaves NAME.ctf.
function traceOcaml(name) {
  const truth = JSON.parse(readFileSync(`${FOLDER}/${name}/truth.json`, "utf8"));
  cria("build", "--track-access", "-o", name, `${FOLDER}/${name}`);
  const env = { MEMTRACE: `${name}.ctf`, MEMTRACE_RATE: "3e-4", CRIA_TRACE_SEED: "tests" };
  execFileSync(`./${name}`, { env });
  const sites = report(`${name}.ctf`).user_sites;
  for (const entry of [truth, ...(truth.also ?? [])]) assertTruth(sites, entry);
}

function traceNative(name, source) {
  const compiler = source.endsWith(".c") ? "cc" : "c++";
  execFileSync(compiler, ["-g", "-O1", "-pthread", "-o", name, `${FOLDER}/${name}/${source}`]);
  cria("profile", "-o", `${name}.ctf`, "--", `./${name}`);
}

let previous = "a";
for (const name of readdirSync(FOLDER)) {
  test(`the page and the report agree on ${name}`, async () => {
    const native = readdirSync(`${FOLDER}/${name}`).find((file) => /\.c(pp)?$/.test(file));
    if (native) traceNative(name, native);
    else traceOcaml(name);
    const whole = report(`${name}.ctf`);

    await openReport(name);
    await assertAnswers(whole, Boolean(native));
    for (const [measure, field] of Object.entries(FIELDS)) {
      await assertTables(`measure=${measure}`, whole, `${field}_bytes`);
    }
    for (const shares of WINDOWS) {
      const [from, to] = shares.map((share) => (share * whole.duration_s).toFixed(6));
      const moment = report(`${name}.ctf`, "--at", to);
      await assertTables(`measure=moment&at=${to}`, moment, "live_at_end_bytes");
      const range = report(`${name}.ctf`, "--from", from, "--to", to);
      await assertTables(`measure=allocated&from=${from}&to=${to}`, range, "allocated_bytes");
      await assertTables(
        `measure=moment&at=${to}&from=${from}&to=${to}`,
        range,
        "live_at_end_bytes",
      );
    }
    await assertFilters(name, whole);
    await assertSignificance(`${previous}.ctf`, `${name}.ctf`);
    previous = name;
  });
}
