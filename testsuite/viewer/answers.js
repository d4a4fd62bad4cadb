// The page tells the same story as the text report, and says what it leaves out.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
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
  sum,
  texts,
  total,
  traceC,
  traceOcaml,
  values,
} from "./session.js";

const count = (length, make) => Array.from({ length }, (_, i) => make(i));

const SHOP = `let log = ref []
let slots = Array.make 6000 []
let cache = ref []
let remember x = cache := x :: !cache
let cache = ref []
let[@inline never] fresh () = Bytes.create 400
let () = for i = 0 to 19_999 do
  log := Printf.sprintf "%d GET /item/%d" i i :: !log;
  remember (fresh ()); if i mod 4 = 0 then cache := fresh () :: !cache;
  ignore (Sys.opaque_identity ("\xe9\xe9\xe9", Bytes.create 300))
done
${count(6, (i) => `let () = for i = 0 to 999 do slots.(6 * i + ${i}) <- [ Bytes.create 900 ] done`).join("\n")}
`;

test("a site has the report's type, whatever else went into making its blocks", async () => {
  traceOcaml("shop", SHOP, "3e-3");
  const sites = report("shop.ctf").user_sites;
  assert.equal(sites.find(({ line }) => line === 8).type, "string");
  await openReport("shop", "view=table&measure=allocated");
  assert.deepEqual(
    await texts("#amounts .type"),
    sites.flatMap(({ type }) => type ?? []),
  );
  await show("");
  assert.ok((await texts(".cause-site code.push")).includes("string"));
});

test("sites on one line have their own labels, and Latin-1 does not move the highlight", async () => {
  await open("shop.html", "view=table&measure=allocated");
  const labels = await texts("#amounts .name code");
  assert.ok(labels.filter((label) => label.startsWith("shop.ml:8:")).length >= 2);
  assert.equal(new Set(labels).size, labels.length);
  await show("view=source&measure=allocated");
  assert.ok((await texts("#source mark")).includes("Bytes.create 300"));
});

test("the retainer tree has every site, each under the holder that it was opened from", async () => {
  await open("shop.html", "view=retainers&measure=end");
  const roots = await texts("#held > details > summary code");
  assert.ok(roots.includes("Shop.cache") && roots.includes("Shop.cache (line 3)"));
  const lines = (await texts("#held a.leaf code")).map((label) => Number(label.split(":")[1]));
  assert.deepEqual(
    [...new Set(lines.filter((line) => line >= 12))].sort(),
    [12, 13, 14, 15, 16, 17],
  );

  const smaller = page.locator("#held > details", {
    has: page.getByText("Shop.cache", { exact: true }),
  });
  await smaller.evaluate((branch) => {
    for (let next = branch; next; next = next.querySelector("details")) {
      if (!next.open) next.querySelector("summary").click();
    }
  });
  await smaller.locator("a", { hasText: "Shop.fresh" }).click();
  assert.equal((await texts("#details .path code"))[0], "Shop.cache");
  assert.equal(await smaller.locator("a", { hasText: "Shop.fresh" }).isVisible(), true);
});

test("blocks that never died have no lifetime", async () => {
  await open("shop.html", "view=histograms&measure=allocated");
  const lifetimes = await values("#histograms section:last-child .bin [data-value]");
  assert.ok(Math.abs(lifetimes.at(-1) - report("shop.ctf").live_at_end_bytes) < 2);
  await click("never died");
  assert.equal(await total(), lifetimes.at(-1));
});

test("a partial page, an unknown measure and a selection say what they are", async () => {
  await open("shop.html", "measure=unread");
  assert.equal(await page.textContent("#total"), "unknown");
  await show("focus=fresh");
  const focused = report("shop.ctf", "--focus", "fresh");
  assert.equal((await values("[data-total=allocated]"))[0], focused.allocated_bytes);
  assert.match(await page.textContent(".tile .remark"), /^of .* in all$/);
  for (const [option, words] of [
    ["--focus=decode", /part of the run: through decode/],
    ["--from=0.2", /from 0.2 s/],
    ["--at=0.5", /up to 0.5 s/],
  ]) {
    cria("report", "a.ctf", option, "--format", "html", "-o", "part.html");
    await open("part.html");
    assert.match(await page.textContent(".notice"), words);
  }
});

test("whatever is cut has a row that says so", async () => {
  const files = count(45, (i) => `part${i}.ml`);
  for (const file of files) writeFileSync(file, "let kept = Bytes.create 99\n");
  writeFileSync(
    "deep.ml",
    `let rec f n = if n = 0 then Bytes.create 900_000 else Sys.opaque_identity (g (n - 1))
     and[@inline never] g n = Sys.opaque_identity (f n)
     let () = ignore (f 1400)`,
  );
  cria("profile", "--rate", "0.9", "--no-optimise", "-o", "many.ctf", ...files, "deep.ml");
  await openReport("many", "view=source&measure=allocated");
  await page.getByText(/ in \d+ more files$/).click();
  assert.ok((await page.locator(".files nav a").count()) >= 46);
  await show("view=flame&measure=allocated");
  assert.match(await page.textContent(".rest"), /first 2,500 boxes.*too thin/);
  await show("view=table&group=root&measure=allocated&rows=999");
  assert.equal(await page.textContent("#amounts .rest"), "no walk of the heap saw it");
  assert.ok(Math.abs(sum(await values("#amounts tbody tr")) - (await total())) < 50);
});

test("every short peak is drawn, and a click gives what the pointer showed", async () => {
  traceC(
    "spikes",
    `#include <stdlib.h>
     #include <unistd.h>
     int main(void) {
       for (int i = 0; i < 6; i++) { usleep(80000); void *p = malloc(50000000); usleep(50); free(p); }
       usleep(80000);
     }`,
  );
  await openReport("spikes");
  const heights = await page.$eval("#timeline polygon", ({ points }) =>
    Array.from(points, ({ y }) => y < 50),
  );
  assert.equal(heights.filter((isHigh, i) => isHigh && !heights[i - 1]).length, 6);

  const { x, y, width } = await page.locator("#timeline").boundingBox();
  const beside = x + (width * ((heights.indexOf(true) - 1) / 2 - 1)) / 400;
  await page.mouse.move(beside, y + 40);
  const [shown] = await values(".readout");
  await page.mouse.click(beside, y + 40);
  assert.ok(shown > 40e6);
  assert.equal(await total(), shown);

  await click("Zoom in");
  const zoomed = await state();
  const [from, to] = zoomed.get("span").split(" ").map(Number);
  assert.ok(from < zoomed.get("at") && zoomed.get("at") < to);
  assert.ok(to - from < report("spikes.ctf").duration_s / 3);
  await click("Whole run");
  assert.equal((await state()).get("span"), null);
});

test("a child that sleeps still holds its memory, on the clock that --from and --to use", async () => {
  traceC(
    "family",
    `#include <stdlib.h>
     #include <sys/wait.h>
     #include <unistd.h>
     int main(void) {
       usleep(300000);
       if (fork() == 0) { for (int i = 0; i < 54; i++) malloc(1000000); usleep(300000); _exit(0); }
       wait(NULL);
     }`,
    "--follow",
  );
  const children = readdirSync(".").filter((file) => file.startsWith("family.ctf."));
  const [parent, child] = report("family.ctf", ...children).processes;
  const start = child.start_time_s - parent.start_time_s;
  const late = (start + child.duration_s - 0.05).toFixed(4);
  await openReport("family", `measure=moment&at=${late}`, ...children);
  assert.ok((await total()) > 45e6);
  assert.equal(await total(), report("family.ctf", ...children, "--at", late).live_at_end_bytes);
  const from = (start - 0.01).toFixed(4);
  await show(`measure=allocated&from=${from}&to=${late}`);
  const during = report("family.ctf", ...children, "--from", from, "--to", late);
  assert.ok(during.allocated_bytes > 45e6);
  assert.equal(await total(), during.allocated_bytes);
});

test("mappings can be told from blocks", async () => {
  traceC(
    "mapped",
    `#include <stdlib.h>
     #include <string.h>
     #include <sys/mman.h>
     int main(void) {
       memset(mmap(0, 20000000, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, 20000000);
       memset(malloc(9000000), 1, 9000000);
     }`,
  );
  await openReport("mapped", "measure=end&filters=open");
  await page.selectOption("[name=heap]", "In mappings");
  const mapped = report("mapped.ctf").types.find(({ name }) => name === "(mmap)");
  assert.equal(await total(), mapped.live_at_end_bytes);
});

test("each domain has the report's bytes, and is a filter", async () => {
  traceOcaml(
    "teams",
    `let work n () = for _ = 1 to n do ignore (Sys.opaque_identity (Bytes.create 1000)) done
     let () = List.iter Domain.join (List.map (fun n -> Domain.spawn (work n)) [ 2000; 9000 ])`,
  );
  const { domains } = report("teams.ctf");
  await openReport("teams", "view=table&measure=allocated&filters=open");
  await page.locator("button", { hasText: "Domain" }).click();
  assert.deepEqual(
    await values("#amounts tbody tr"),
    domains.map((domain) => domain.allocated_bytes),
  );
  await page.selectOption("[name=domain]", "domain 2");
  assert.equal(await total(), domains[0].allocated_bytes);
});

test("the flame graph exports its zoom, and has each box's own error, name and matches", async () => {
  await open("a.html", "view=flame&measure=allocated&zoom=Main%0AMain.parse");
  const zoomed = (await values(".box"))[2];
  const lines = (await downloaded("Folded stacks")).trim().split("\n");
  assert.equal(sum(lines.map((line) => Number(line.split(" ").pop()))), zoomed);
  const picture = await downloaded("SVG");
  const size = /<title>Main\.parse: (\d+) MB/.exec(picture)[1];
  assert.equal(Number(size), Math.round(zoomed / 1e6));
  assert.ok(picture.includes(`<title>all: ${size} MB`) && !picture.includes("<title>:"));

  await show("view=flame&measure=allocated&unit=blocks&inverted=yes");
  await box("Cache.remember").hover();
  const caption = await page.textContent(".caption");
  await show("view=flame&measure=allocated&unit=blocks&focus=Cache.remember");
  assert.ok(caption.startsWith(`${await page.textContent("#total")},`), caption);

  await show("view=flame&measure=allocated&inverted=yes&search=library.ml");
  assert.deepEqual(await texts(".box.match"), ["String.sub", "Buffer.create"]);
});

const openComparison = async (older, newer) => {
  cria("view", "--compare", older, newer, "--no-open", "-o", "two.html");
  await open("two.html");
};

test("a comparison opens on what changed, and noise neither shows as growth nor hides it", async () => {
  writeFileSync(
    "sixty.ml",
    `${count(60, (i) => `let[@inline never] f${i} () = for _ = 1 to 99 do ignore (Sys.opaque_identity (Bytes.create 99_999)) done`).join("\n")}
     let () = ${count(60, (i) => `f${i} ()`).join("; ")}
     let extra = if Array.length Sys.argv > 1 then Bytes.create 250_000 else Bytes.empty`,
  );
  cria("build", "-o", "sixty", "sixty.ml");
  for (const [seed, ...words] of [["old"], ["same"], ["new", "more"]]) {
    const env = { MEMTRACE: `${seed}.ctf`, MEMTRACE_RATE: "1e-3", CRIA_TRACE_SEED: seed };
    execFileSync("./sixty", words, { env });
  }
  await openComparison("old.ctf", "same.ctf");
  assert.match(await page.textContent(".headline"), /did not change beyond/);
  assert.ok((await page.locator(".box.same").count()) > 120);
  assert.equal(await page.locator(".box:not(.same), #changes").count(), 0);

  // At a far lower rate most sites have no sample, which is no change.
  execFileSync("./sixty", {
    env: { MEMTRACE: "sparse.ctf", MEMTRACE_RATE: "3e-7", CRIA_TRACE_SEED: "sparse" },
  });
  await openComparison("sparse.ctf", "same.ctf");
  assert.equal(await page.locator(".box:not(.same), #changes").count(), 0);

  await openComparison("old.ctf", "new.ctf");
  assert.match(await page.textContent(".headline"), /live at the end grew.*sixty.ml:62/);
  await show("measure=allocated");
  assert.deepEqual(await texts("#changes code"), ["sixty.ml:62"]);
  assert.match(await page.textContent(".more"), /6\d more, within the noise/);
});

test("a comparison says that the old run is cut, and shows one that has no samples", async () => {
  writeFileSync("cut.ctf", readFileSync("a.ctf").subarray(0, 50000));
  simulate("nothing.ctf", "1e-12", "1");
  await openComparison("cut.ctf", "nothing.ctf");
  assert.match(await page.textContent(".notice"), /cut.ctf is truncated/);
  assert.ok((await page.locator("#changes tbody tr, .box").count()) > 5);
});
