// Source text, with the bytes beside each line.
import { baseName, fileOf } from "./data.js";
import { emptyView, h } from "./dom.js";
import { formatAmount, percentage } from "./format.js";
import { addUp, tally } from "./selection.js";
import { choice, link, openSite } from "./state.js";

/** @typedef {import("./data.js").Source} Source */
/** @typedef {import("./format.js").Estimate} Estimate */
/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./state.js").State} State */

const CONTEXT_LINES = 3;
const FILES_AT_FIRST = 40;

/** @type {Record<string, string>} */
const WHY_NO_SOURCE = {
  unrecorded:
    "The trace has no way to check this file. Cria records one for the programs that it builds, and for native programs built with -g.",
  missing: "It is no longer where the program was built. Make this page in a folder that has it.",
  changed: "It has changed since the program was built, so its lines would mislead.",
  left_out: "It was left out to keep this page small. Use --focus to make a page about it.",
};

/** @param {Source | undefined} source */
export const whyNoSource = (source) => WHY_NO_SOURCE[source?.state ?? "unrecorded"];

/** @param {string} text @param {number} start @param {number} end */
function markedLine(text, start, end) {
  const [before, inside, after] = [[0, start], [start, end], [end]].map((span) =>
    text.slice(...span),
  );
  return inside ? [before, h("mark", {}, inside), after] : text;
}

/** The lines around a frame. @param {Selection} selection @param {Source} source @param {number} frame */
export function sourceExcerpt({ run }, { lines }, frame) {
  const [line, start, end] = [
    run.frames.line[frame],
    run.frames.start[frame],
    run.frames.end[frame],
  ];
  const numbers = Array.from({ length: 2 * CONTEXT_LINES + 1 }, (_, k) => line - CONTEXT_LINES + k);
  const rows = numbers
    .filter((number) => number in lines)
    .map((number) =>
      h(
        number === line ? "tr.hot" : "tr",
        {},
        h("td.line", {}, String(number)),
        h("td.text", {}, number === line ? markedLine(lines[line], start, end) : lines[number]),
      ),
    );
  return h("div.scroll.excerpt", {}, h("table.source", {}, rows));
}

/** @param {Selection} selection @param {Source} source @param {boolean} isWhole */
function annotatedFile(selection, source, isWhole) {
  const { run, siteOf, unit } = selection;
  /** @type {Map<number, Estimate & {key: number}>} */
  const costs = new Map(); // by line; the key is its largest site
  for (const site of tally(selection, (i) => siteOf[i])) {
    if (fileOf(run, site.key) !== source.file) continue;
    const cost = costs.get(run.frames.line[site.key]) ?? { key: site.key, value: 0, variance: 0 };
    costs.set(run.frames.line[site.key], {
      ...cost,
      value: cost.value + site.value,
      variance: cost.variance + site.variance,
    });
  }
  const most = Math.max(...Array.from(costs.values(), ({ value }) => value));
  /** @param {number} line */
  const isShown = (line) =>
    isWhole ||
    Array.from({ length: 2 * CONTEXT_LINES + 1 }).some((_, k) =>
      costs.has(line - CONTEXT_LINES + k),
    );
  const rows = Object.entries(source.lines).map(([number, text]) => {
    const cost = costs.get(+number);
    if (!isShown(+number)) return false;
    const followsGap = +number > 1 && !(+number - 1 in source.lines && isShown(+number - 1));
    return h(
      `tr${cost ? ".hot" : ""}${followsGap ? ".after-gap" : ""}`,
      {},
      h(
        "td.number.measured",
        { style: `--share: ${percentage(cost ? cost.value / most : 0)}` },
        cost && link("", openSite(cost.key), formatAmount(cost, unit)),
      ),
      h("td.line", {}, number),
      h(
        "td.text",
        {},
        cost ? markedLine(text, run.frames.start[cost.key], run.frames.end[cost.key]) : text,
      ),
    );
  });
  return h("div.scroll", {}, h("table.source", { id: "source" }, rows));
}

/** @param {Selection} selection @param {State} state */
export function sourceView(selection, state) {
  const { run, siteOf, unit } = selection;
  const files = tally(selection, (i) => run.frames.file[siteOf[i]]);
  if (files.length === 0)
    return emptyView("No files", "No sample passes the filters in this measure.");
  const current = state.file || run.texts[files[0].key];
  const source = run.sources.find(({ file }) => file === current);
  const rest = state.rows ? [] : files.slice(FILES_AT_FIRST);
  const names = files.map(({ key }) => baseName(run.texts[key]));
  const list = files.slice(0, files.length - rest.length).map((amount) => {
    const file = run.texts[amount.key];
    const hasNamesake = names.indexOf(baseName(file)) !== names.lastIndexOf(baseName(file));
    return link(
      file === current ? ".entry.current" : ".entry",
      { file },
      h(
        "code",
        { title: file },
        hasNamesake ? file.split("/").slice(-2).join("/") : baseName(file),
      ),
      h("span.push", {}, formatAmount(amount, unit)),
    );
  });
  return h(
    "div.files",
    {},
    h(
      "nav",
      { "aria-label": "Files" },
      list,
      rest.length > 0 &&
        link(
          ".more",
          { rows: String(files.length) },
          `${formatAmount(addUp(rest), unit)} in ${rest.length} more files`,
        ),
    ),
    source?.state === "found"
      ? h(
          "div",
          {},
          h(
            "div.bar",
            {},
            source.whole
              ? choice("lines", state.lines, { "": "Lines that allocate", all: "Whole file" })
              : h(
                  "span.faint",
                  {},
                  "This page has only the lines near sites. “cria view” has whole files.",
                ),
          ),
          annotatedFile(selection, source, state.lines !== ""),
        )
      : emptyView(`${current} cannot be shown`, whyNoSource(source)),
  );
}
