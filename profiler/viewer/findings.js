// The first view: a card for each cause, and the largest sites.
import { functionOf, positionOf, sourceOf } from "./data.js";
import { h } from "./dom.js";
import { formatAmount } from "./format.js";
import { retainerPath } from "./retainers.js";
import { go, link, openSite } from "./state.js";
import { amountsTable, findingBadge } from "./table.js";

/** @typedef {import("./data.js").Finding} Finding */
/** @typedef {import("./data.js").Run} Run */
/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./state.js").State} State */

const MOST_CARDS = 12;
const MOST_CAUSE_SITES = 6;
const LARGEST_SITES = 8;

/** @param {Finding} finding */
export const findingText = ({ evidence, advice }) => [
  h("p", {}, evidence),
  h("p.advice", {}, advice),
];

/** @param {Run} run @param {Finding} finding @param {number} index @returns {Partial<State>} */
const showSiteOf = (run, finding, index) => ({
  ...openSite(run.sites[index].frame),
  measure: finding.metric,
  at: "",
});

/** @param {Run} run @param {Finding} finding @param {number} index */
function causeSite(run, finding, index) {
  const { frame, type, amounts } = run.sites[index];
  const [value, error] = amounts[finding.metric];
  return link(
    ".entry.cause-site",
    showSiteOf(run, finding, index),
    h("code.strong", {}, positionOf(run, frame)),
    h("span.faint", {}, functionOf(run, frame)),
    h("code.push.faint", { title: type }, type),
    h("span.size", {}, formatAmount({ value, variance: (error / 2) ** 2 })),
  );
}

/** @param {Run} run @param {Finding} finding */
function findingCard(run, finding) {
  const { frame, retainer } = run.sites[finding.user_site];
  const line = sourceOf(run, frame)?.lines[run.frames.line[frame]];
  const more = finding.user_sites.length - MOST_CAUSE_SITES;
  /** @param {MouseEvent} event */
  const onclick = ({ target }) => {
    const isPlain = target instanceof Element && !target.closest("a");
    if (isPlain && getSelection()?.isCollapsed) go(showSiteOf(run, finding, finding.user_site));
  };
  return h(
    `div.finding.${finding.kind}`,
    { onclick },
    h(
      "div.entry",
      {},
      findingBadge(finding.kind),
      h("code.strong", {}, finding.structure?.at(-1) ?? positionOf(run, frame)),
    ),
    findingText(finding),
    finding.user_sites.slice(0, MOST_CAUSE_SITES).map((index) => causeSite(run, finding, index)),
    more > 0 && h("p.faint.rest", {}, `and ${more} smaller sites`),
    line && h("pre", {}, line.trim()),
    finding.structure && retainerPath(run, retainer),
  );
}

/** @param {Run} run @param {State} state */
function findingCards(run, state) {
  const { findings } = run.overview;
  if (findings.length === 0)
    return [h("p.faint", {}, "Nothing grows, churns or sets the peak by enough to be a finding.")];
  const shown = state.rows ? findings : findings.slice(0, MOST_CARDS);
  const more = findings.length - shown.length;
  return [
    h(
      "div.findings",
      { id: "findings" },
      shown.map((finding) => findingCard(run, finding)),
    ),
    more > 0 && link(".more", { rows: String(findings.length) }, `Show the other ${more} findings`),
  ];
}

/** What the user has just chosen comes first. @param {Selection} selection @param {State} state */
export function findingsView(selection, state) {
  const cards = findingCards(selection.run, state);
  const table = amountsTable(
    selection,
    { ...state, group: "", search: "", sort: "" },
    LARGEST_SITES,
    false,
  );
  if (!selection.isNarrowed && selection.measure !== "moment")
    return h("div", {}, cards, h("h3", {}, "Largest sites"), table);
  return h(
    "div",
    {},
    h("h3", {}, "Largest sites in your selection"),
    table,
    h("h3", {}, "Findings of the whole run"),
    cards,
  );
}
