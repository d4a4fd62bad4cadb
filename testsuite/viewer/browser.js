// What the viewer's tests and its benchmark share. They run in a scratch folder, with CRIA and
// BUILD set as testsuite/run sets them.
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const run = (command, words) =>
  execFileSync(command, words, { encoding: "utf8", maxBuffer: 1 << 28 });

export const cria = (...words) => run(process.env.CRIA, words);
export const simulate = (...words) =>
  run(`${process.env.BUILD}/testsuite/simulator/simulate`, words);
export const urlOf = (file) => pathToFileURL(resolve(file)).href;

const programPath = (name) => run("sh", ["-c", 'command -v "$0"', name]).trim();

export const launchBrowser = () =>
  chromium.launch({
    executablePath: programPath(process.env.CHROMIUM ?? "chromium"),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
    ],
  });
