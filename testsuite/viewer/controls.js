// The controls do what they say, in any order, and the layout holds in a narrow window.
import assert from "node:assert/strict";
import { test } from "node:test";
import { click, open, page, report, show, state, texts, total, values } from "./session.js";

async function actOnSite(name, action) {
  await page.locator("#amounts a", { hasText: name }).click();
  await click(action);
}

test("a second Ignore or Blame adds to the first", async () => {
  await open("a.html", "view=table&measure=allocated");
  await actOnSite("Main.decode", "Ignore it");
  await actOnSite("Main.load", "Ignore it");
  assert.deepEqual(await texts("#amounts .name .faint"), ["Cache.remember", "Main.connect"]);
  await page.locator(".chip", { hasText: "not through Main.decode" }).click();
  assert.equal(await page.locator("#amounts tbody tr").count(), 3);

  await show("view=table&measure=allocated");
  await actOnSite("Main.decode", "Blame its callers");
  await actOnSite("Main.load", "Blame its callers");
  const blamed = report("a.ctf", "--hide", "Main.decode", "--hide", "Main.load").user_sites;
  assert.deepEqual(
    await values("#amounts tbody tr"),
    blamed.map((site) => site.allocated_bytes),
  );
});

test("after typing in a filter, a click lands and Tab selects the next field's value", async () => {
  await open("a.html", "view=table&measure=allocated&filters=open&maxSize=50");
  await page.click("[name=minSize]");
  await page.keyboard.type("30");
  await page.keyboard.press("Tab");
  await page.waitForSelector(".chip:nth-of-type(2)");
  await page.keyboard.type("100");
  await page.locator(".tab", { hasText: "Flame graph" }).click({ delay: 30 });
  const typed = await state();
  assert.deepEqual(
    ["minSize", "maxSize", "view"].map((key) => typed.get(key)),
    ["30", "100", "flame"],
  );
  await page.locator(".chip").first().click();
  assert.equal(await page.inputValue("[name=minSize]"), "");
});

test("the largest sites are by size, however the table is sorted", async () => {
  await open("a.html", "measure=allocated&sort=name");
  const sites = report("a.ctf").user_sites;
  assert.deepEqual(
    await values("#amounts tbody tr"),
    sites.map((site) => site.allocated_bytes),
  );
});

test("Shift and Left grows a range", async () => {
  await open("a.html", "measure=moment&at=0.5");
  await page.focus("#timeline");
  for (let i = 0; i < 3; i++) await page.keyboard.press("Shift+ArrowLeft");
  const range = await state();
  assert.deepEqual([range.get("from"), range.get("to")], ["0.44", "0.5"]);
});

test("the retainer tree stays as it was left", async () => {
  await open("a.html", "view=retainers&measure=end");
  await page.locator("#held summary", { hasText: "Cache.table" }).click();
  await click("Blocks");
  await click("Bytes");
  const areOpen = await page.$$eval("#held > details", (all) => all.map((branch) => branch.open));
  assert.deepEqual(areOpen, [false, true]);
});

// What sticks out of its parent, or of the window.
const overflowing = () =>
  page.$$eval("html, header, .summary, .tile, .finding, .card", (all) =>
    all
      .filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth + 1)
      .map(({ tagName, className }) => `${tagName}.${className}`),
  );

test("at 900 px nothing breaks, and a click on the timeline has its answer on the screen", async () => {
  await page.setViewportSize({ width: 900, height: 700 });
  await open("odd.html");
  for (const key of "1234561") {
    await page.keyboard.press(key);
    assert.deepEqual(await overflowing(), [], `view ${key}`);
  }
  const tops = await page.$$eval(".tile", (tiles) => tiles.map(({ offsetTop }) => offsetTop));
  assert.equal(new Set(tops).size, 1);

  await page.locator("#timeline").click();
  const row = await page.locator("#amounts tbody tr").first().boundingBox();
  assert.ok(row.y + row.height < 700);
  assert.ok((await total()) > 0);
  await page.setViewportSize({ width: 1366, height: 900 });
});
