// The page words figures and matches patterns as the command does. words.txt has the cases, which
// unit/analysis_test.c puts to the C code.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { formatSeconds, formatShare, formatWithError } from "../../profiler/viewer/format.js";
import { matcher } from "../../profiler/viewer/selection.js";

const ANSWERS = {
  bytes: (value, error) => formatWithError({ value: +value, variance: (error / 2) ** 2 }),
  seconds: (seconds) => formatSeconds(+seconds),
  share: (part, whole) => formatShare(+part, +whole),
  match: (pattern, name) => (matcher(pattern)(name) ? "yes" : "no"),
};

test("figures and patterns", () => {
  const lines = readFileSync(new URL("words.txt", import.meta.url), "utf8")
    .trim()
    .split("\n");
  for (const [question, answer] of lines.map((line) => line.split("|"))) {
    const [kind, ...operands] = question.split(" ");
    assert.equal(ANSWERS[kind](...operands), answer, question);
  }
});
