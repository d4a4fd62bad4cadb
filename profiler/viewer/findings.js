// The first view: the ranked findings, then the largest sites.
import { functionOf, positionOf, sourceOf } from "./data.js";
import { h } from "./dom.js";
import { shortFunction } from "./format.js";
import { describe, remember } from "./selection.js";
import { retainerPath } from "./retainers.js";
import { link } from "./state.js";
import { amountsTable, findingBadge } from "./table.js";

/** @typedef {import("./data.js").Finding} Finding */
/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./state.js").State} State */

const MOST_CARDS = 12;
const LARGEST_SITES = 8;

/** @param {Finding} finding */
export const findingText = ({ evidence, advice }) => [
  h("p", {}, evidence),
  h("p.advice", {}, advice),
];

/** @param {Selection} selection @param {Finding} finding */
function findingCard(selection, finding) {
  const { run } = selection;
  const { frame } = run.sites[finding.user_site];
  const { type, retainer } = remember(run, `site ${frame}`, 0, () =>
    describe(
      selection,
      new Int32Array(run.count).map((_, i) => i).filter((i) => run.samples.site[i] === frame),
    ),
  );
  const line = sourceOf(run, frame)?.lines[run.frames.line[frame] - 1];
  return link(
    `.finding.${finding.kind}`,
    { site: String(frame), function: "", measure: finding.metric, at: "" },
    h(
      "div.entry",
      {},
      findingBadge(finding.kind),
      h("code.strong", {}, positionOf(run, frame)),
      h("span.faint", {}, shortFunction(functionOf(run, frame))),
      type && h("code.push.faint", { title: type }, type),
    ),
    line && h("pre", {}, line.trim()),
    findingText(finding),
    retainer >= 0 && finding.kind !== "churn" && retainerPath(run, retainer),
  );
}

/** @param {Selection} selection @param {State} state */
export function findingsView(selection, state) {
  const { run } = selection;
  const { findings } = run.overview;
  const isNarrowed = selection.inRange.length < run.count;
  return h(
    "div",
    {},
    findings.length === 0 &&
      h(
        "p.faint",
        {},
        "No site is growing, churning or setting the peak by enough to call it a finding.",
      ),
    findings.length > 0 &&
      isNarrowed &&
      h("p.faint", {}, "Findings are about the whole run. The table below follows your selection."),
    h(
      "div.findings",
      { id: "findings" },
      findings.slice(0, MOST_CARDS).map((finding) => findingCard(selection, finding)),
    ),
    h("h3", {}, "Largest sites"),
    amountsTable(selection, { ...state, group: "", search: "" }, LARGEST_SITES),
  );
}
