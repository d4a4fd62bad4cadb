// Drives each view as a user would, and checks its figures against the JSON report.
import assert from "node:assert/strict";
import { test } from "node:test";
import { cria, simulate } from "./browser.js";
import {
  box,
  click,
  downloaded,
  open,
  openReport,
  page,
  report,
  show,
  state,
  total,
  traceC,
  values,
  visitEveryView,
} from "./session.js";

const MARKUP = `"'></script><img id=from-a-name src=x><!--`;

test("it opens on the totals and the findings", async () => {
  const expected = report("a.ctf");
  await open("a.html");
  assert.equal(await page.textContent(".headline"), expected.headline);
  assert.equal(await page.locator("#findings > *").count(), expected.findings.length);
  const totals = {
    Allocated: "allocated",
    Promoted: "promoted",
    "Live at the peak": "peak_live",
    "Live at exit": "live_at_end",
  };
  for (const [tile, field] of Object.entries(totals)) {
    await click(tile);
    assert.equal(await total(), expected[`${field}_bytes`]);
  }
  await click("Blocks");
  assert.equal(await total(), expected.live_at_end_blocks);
});

test("a range or a moment drives the other views, and Back undoes it", async () => {
  await open("a.html", "view=flame");
  const whole = await total();
  const { x, y, width } = await page.locator("#timeline").boundingBox();
  await page.mouse.move(x + width * 0.2505, y + 40);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.6005, y + 40);
  await page.mouse.up();
  const range = await state();
  const during = report("a.ctf", "--from", range.get("from"), "--to", range.get("to"));
  assert.equal(await total(), during.allocated_bytes);
  assert.equal((await values(".box"))[0], during.allocated_bytes);

  await page.mouse.click(x + width * 0.4205, y + 40);
  assert.equal(await total(), report("a.ctf", "--at", (await state()).get("at")).live_at_end_bytes);
  await page.goBack();
  assert.equal(await total(), during.allocated_bytes);
  await page.goBack();
  assert.equal(await total(), whole);
});

test("the flame graph zooms, searches, turns over and exports", async () => {
  const expected = report("a.ctf");
  await open("a.html", "view=flame&measure=allocated");
  const narrow = (await box("Main.parse").boundingBox()).width;
  await box("Main.parse").click();
  assert.ok((await box("Main.parse").boundingBox()).width > 2 * narrow);
  await page.reload();
  assert.equal((await state()).get("zoom"), "Main\nMain.parse");

  await click("From the allocations");
  assert.deepEqual(
    (await values(".box")).slice(1, 3),
    expected.sites.slice(0, 2).map((site) => site.allocated_bytes),
  );
  await page.keyboard.press("/");
  await page.keyboard.type("cache.rem");
  const share = Math.round(
    (100 * expected.user_sites[1].allocated_bytes) / expected.allocated_bytes,
  );
  assert.match(await page.textContent("#matched"), new RegExp(`^${share}%`));
  assert.equal(await page.textContent(".box.match"), "Cache.remember");

  const counts = (await downloaded("Folded stacks"))
    .trim()
    .split("\n")
    .map((line) => Number(line.split(" ").pop()));
  assert.equal(
    counts.reduce((a, b) => a + b),
    expected.allocated_bytes,
  );
  assert.match(await downloaded("SVG"), /^<svg.*Cache\.remember/);
});

test("the table sorts, and a site opens beside it", async () => {
  const sites = report("a.ctf").user_sites;
  const allocated = sites.map((site) => site.allocated_bytes);
  await open("a.html", "view=table&measure=allocated");
  assert.deepEqual(await values("#amounts tbody tr"), allocated);
  await page.locator("th[aria-sort] button").click();
  assert.deepEqual(await values("#amounts tbody tr"), allocated.reverse());

  await page.locator("#amounts a", { hasText: "Cache.remember" }).click();
  const { allocated_bytes, live_at_peak_bytes, live_at_end_bytes, promoted_bytes } = sites[1];
  assert.deepEqual(await values("#site-figures > *"), [
    allocated_bytes,
    live_at_peak_bytes,
    live_at_end_bytes,
    promoted_bytes,
  ]);
  assert.match(
    await page.textContent("#details"),
    /Growing.*Never read.*Cache\.table.*Called from.*Usage0\.00/s,
  );
  await page.goBack();
  assert.equal(await page.locator("#details").count(), 0);
});

test("the filters agree with the command's", async () => {
  const whole = report("a.ctf");
  const focused = report("a.ctf", "--focus", "Main.emit");
  await open("a.html", "view=table&measure=allocated");
  await page.keyboard.press("f");
  await page.fill("[name=focus]", "Main.emit");
  await page.keyboard.press("Enter");
  await page.waitForSelector(".chip");
  assert.equal(await total(), focused.allocated_bytes);

  const expectations = {
    "ignore=Main.emit": whole.allocated_bytes - focused.allocated_bytes,
    "heap=promoted": whole.promoted_bytes,
    "minLife=0.0005&to=0.9": report("a.ctf", "--to", "0.9").promoted_bytes,
    "minSize=1000": whole.types.find(({ name }) => name === "bytes").allocated_bytes,
    "type=row+list": whole.types.find(({ name }) => name === "row list").allocated_bytes,
    "root=Cache.table": whole.retainers[0].allocated_bytes,
    "thread=thread 1": 0,
  };
  for (const [filter, bytes] of Object.entries(expectations)) {
    await show(`measure=allocated&${filter}`);
    assert.equal(await total(), bytes, filter);
    await visitEveryView();
  }
  await open("a.html", "view=table&measure=allocated&hide=decode");
  assert.deepEqual(
    await values("#amounts tbody tr"),
    report("a.ctf", "--hide", "decode").user_sites.map((site) => site.allocated_bytes),
  );
});

test("two runs are compared, with noise greyed", async () => {
  simulate("b.ctf", "1e-4", "2", "New");
  cria("view", "--compare", "a.ctf", "b.ctf", "--no-open", "-o", "diff.html");
  const diff = JSON.parse(
    cria("diff", "a.ctf", "b.ctf", "--format", "json", "--metric", "allocated"),
  );
  await open("diff.html", "measure=allocated&inverted=yes&rows=99");
  assert.deepEqual(
    await values("#changes tbody tr"),
    diff.allocated.user_sites.map((site) => site.change_bytes),
  );
  assert.match(await box("String.sub").getAttribute("class"), /same/);
  assert.match(await box("NewCache.remember").getAttribute("class"), /grew/);
});

test("names and source stay text, in a native trace too", async () => {
  simulate("odd.ctf", "1e-4", "1", MARKUP);
  cria("report", "odd.ctf", "--format", "html", "-o", "odd.html");
  await open("odd.html");
  await page.locator(".finding .advice").first().click();
  await visitEveryView();
  assert.ok((await page.textContent("#details")).includes(`${MARKUP}Cache.table`));

  const source = `#include <stdlib.h>\nint main(void) { return !malloc(9000000); } // ${MARKUP} \xff\n`;
  traceC("native", source);
  await openReport("native", "view=source");
  assert.ok((await page.textContent("#source .hot")).endsWith(`${MARKUP} \ufffd`));
  assert.equal(await page.locator("#from-a-name").count(), 0);
  await visitEveryView();
});

test("an empty trace suggests a rate, and a long one keeps its totals", async () => {
  simulate("none.ctf", "1e-12", "1");
  cria("report", "none.ctf", "--format", "html", "-o", "none.html");
  await open("none.html");
  assert.match(await page.textContent(".empty"), /no samples.*--rate 1e-9/);

  simulate("long.ctf", "1.2e-3", "1");
  cria("report", "long.ctf", "--format", "html", "-o", "long.html");
  await open("long.html", "measure=allocated");
  assert.match(await page.textContent(".notice"), /thinned/);
  assert.ok(Math.abs((await total()) - report("long.ctf").allocated_bytes) < 10);
});
