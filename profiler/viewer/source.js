// Source text, with the bytes beside each line.
import { fileOf } from "./data.js";
import { emptyView, h } from "./dom.js";
import { formatAmount, percentage } from "./format.js";
import { tally } from "./selection.js";
import { choice, link } from "./state.js";

/** @typedef {import("./data.js").Source} Source */
/** @typedef {import("./format.js").Estimate} Estimate */
/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./state.js").State} State */

const CONTEXT_LINES = 3;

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

/** Positions count bytes of UTF-8. @param {string} text @param {number} start @param {number} end */
function markedLine(text, start, end) {
  const bytes = new TextEncoder().encode(text);
  const [before, inside, after] = [[0, start], [start, end], [end]].map((span) =>
    new TextDecoder().decode(bytes.subarray(...span)),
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
  const first = Math.max(line - CONTEXT_LINES, 1);
  const rows = lines
    .slice(first - 1, line + CONTEXT_LINES - 1)
    .map((text, k) =>
      h(
        first + k === line ? "tr.hot" : "tr",
        {},
        h("td.line", {}, String(first + k)),
        h("td.text", {}, first + k === line ? markedLine(text, start, end) : text),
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
  const rows = source.lines.map((text, index) => {
    const cost = costs.get(index + 1);
    if (!isShown(index + 1))
      return (
        index > 0 && isShown(index) && h("tr.gap", {}, h("td"), h("td.line", {}, "⋯"), h("td"))
      );
    return h(
      cost ? "tr.hot" : "tr",
      {},
      h(
        "td.number.measured",
        { style: `--share: ${percentage(cost ? cost.value / most : 0)}` },
        cost && link("", { site: String(cost.key), function: "" }, formatAmount(cost, unit)),
      ),
      h("td.line", {}, String(index + 1)),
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
  const list = files.slice(0, 40).map((amount) => {
    const file = run.texts[amount.key];
    return link(
      file === current ? ".entry.current" : ".entry",
      { file },
      h("code", { title: file }, file.split("/").slice(-2).join("/")),
      h("span.push", {}, formatAmount(amount, unit)),
    );
  });
  return h(
    "div.files",
    {},
    h("nav", { "aria-label": "Files" }, list),
    source?.state === "found"
      ? h(
          "div",
          {},
          h(
            "div.bar",
            {},
            choice("lines", state.lines, { "": "Lines that allocate", all: "Whole file" }),
          ),
          annotatedFile(selection, source, state.lines !== ""),
        )
      : emptyView(`${current} cannot be shown`, whyNoSource(source)),
  );
}
