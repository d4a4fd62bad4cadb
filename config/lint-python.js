// Runs Ruff's checks and its formatter on the Python files given. Debian has no Ruff, and this
// build of it comes with the other linters.
import { PositionEncoding, Workspace } from "@astral-sh/ruff-wasm-nodejs";
import { readFileSync, writeFileSync } from "node:fs";

const ruff = new Workspace(
  { "line-length": 100, lint: { select: ["E", "F", "W", "B", "I", "UP"] } },
  PositionEncoding.Utf16,
);

function complain(message) {
  console.error(message);
  process.exitCode = 1;
}

const rewrites = process.argv.includes("--write");
for (const path of process.argv.slice(2).filter((word) => word !== "--write")) {
  const text = readFileSync(path, "utf8");
  const formatted = ruff.format(text);
  if (rewrites) writeFileSync(path, formatted);
  else if (formatted !== text) complain(`${path}: run node config/lint-python.js --write on it`);
  for (const { start_location: start, code, message } of ruff.check(formatted))
    complain(`${path}:${start.row}:${start.column}: ${code} ${message}`);
}
