// The page of a census has its JSON's figures, and the timeline accounts for resident memory.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { cria } from "./browser.js";
import { click, open, page, report, show, sum, texts, values } from "./session.js";

const SERVER = `type server = { mutable replies : bytes list; mutable names : string list }
let server = { replies = []; names = [] }
let recent = ref [] and archive = ref []
let grow () = for i = 1 to 5000 do
    server.replies <- Bytes.create 1000 :: server.replies;
    server.names <- String.make 300 (Char.chr (i mod 3)) :: server.names;
    let both = Bytes.create 200 in recent := both :: !recent; archive := both :: !archive
  done
let () = try while true do grow (); print_endline "ready"; ignore (read_line ()) done with End_of_file -> ()`;

const saved = (file) => JSON.parse(readFileSync(file, "utf8"));

test("a census has a map that zooms, a tree, types, shared data and duplicates", async () => {
  writeFileSync("server.ml", SERVER);
  cria("build", "-o", "server", "server.ml");
  const server = spawn("./server", { stdio: ["pipe", "pipe", "inherit"] });
  try {
    await once(server.stdout, "data");
    cria("heap", String(server.pid), "--format", "json", "-o", "first.json");
    server.stdin.write("\n");
    await once(server.stdout, "data");
    cria("heap", String(server.pid), "--format", "json", "-o", "second.json");
    cria("heap", String(server.pid), "--format", "html", "-o", "census.html");
  } finally {
    server.stdin.end();
  }
  const census = saved("second.json");
  const retained = (last) => census.holders.find(({ path }) => path.at(-1) === last).retained_bytes;
  await open("census.html");
  assert.equal(await page.textContent(".headline"), census.headline);
  await page.locator(".cell", { hasText: "server.replies" }).click({ position: { x: 9, y: 9 } });
  assert.deepEqual(await values("#zoomed"), [retained("Server.server.replies")]);
  await page.keyboard.press("Escape");
  assert.deepEqual(await values("#zoomed"), [census.live_bytes]);

  await click("Tree");
  const roots = await values("#holders > * > summary > .figure, #holders > p > .figure");
  assert.deepEqual([roots[0], sum(roots)], [retained("Server.server"), census.live_bytes]);
  await click("Types");
  assert.deepEqual(
    await values("#types tbody tr"),
    census.types.map(({ bytes }) => bytes),
  );
  await click("Shared");
  assert.equal((await texts("#shared code"))[0], "Server.archive, Server.recent");
  await click("Duplicates");
  assert.equal((await values("#duplicates tbody tr"))[0], census.duplicates[0].saving_bytes);
});

test("a saved census opens, and each holder has its own figure wherever its parent is", async () => {
  const holder = (bytes, ...path) => ({ path, kind: "global", retained_bytes: bytes, blocks: 1 });
  const holders = [
    holder(900, "A", "b", "c"),
    holder(600, "D"),
    holder(500, "D", "e", "f"),
    holder(100, "A"),
  ];
  const census = { ...saved("second.json"), live_bytes: 1500, holders, shared: [] };
  writeFileSync("odd.json", JSON.stringify(census));
  cria("view", "odd.json", "--no-open", "-o", "saved.html");
  assert.equal(statSync("saved.html").mode & 0o777, 0o600);
  await open("saved.html");
  assert.deepEqual(await values("#zoomed"), [1500]);
  await click("Tree");
  assert.deepEqual(await texts("#holders code"), ["A › b › c", "D", "e › f", "A"]);
  assert.deepEqual(await values("#holders .figure"), [900, 600, 500, 100, 100]);
  assert.ok(cria("report", "second.json").includes("Server.server.replies"));
});

test("two censuses are compared", async () => {
  const changes = JSON.parse(cria("diff", "first.json", "second.json", "--format", "json"));
  cria("view", "--compare", "first.json", "second.json", "--no-open", "-o", "growth.html");
  await open("growth.html");
  assert.equal(await page.textContent(".headline"), changes.headline);
  assert.deepEqual(
    await values("#holder tbody tr"),
    changes.holders.map((row) => row.change_bytes),
  );
});

test("the timeline shows where resident memory goes, and the pauses; a cause is one card", async () => {
  const { memory, collector, findings } = report("quote-cache.ctf");
  await open("quote-cache.html");
  assert.equal(await page.locator("#findings > .growing").count(), 1);
  assert.equal(await page.locator(".growing .cause-site").count(), findings[0].user_sites.length);
  assert.ok(findings[0].user_sites.length >= 3);
  assert.deepEqual(await values("#pauses"), [Math.round(collector.longest_pause_s * 1e6)]);
  await show("plot=resident");
  const bands = await values("#legend [data-value]");
  assert.ok(Math.abs(sum(bands) - memory.resident_bytes) < 20);
  assert.ok(bands.at(-1) > 0.7 * memory.live_bytes && bands.at(-1) < 1.3 * memory.live_bytes);
});
