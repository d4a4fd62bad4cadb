// The retainer tree: who holds the memory, from each root down to the sites.
import { functionOf, positionOf, stepOf } from "./data.js";
import { emptyView, h } from "./dom.js";
import { formatAmount, formatShare, percentage, shortFunction } from "./format.js";
import { tally } from "./selection.js";
import { link } from "./state.js";
import { onlyFromCria } from "./table.js";
import { swatch } from "./timeline.js";

/** @typedef {import("./data.js").Run} Run */
/** @typedef {import("./format.js").Estimate} Estimate */
/** @typedef {import("./selection.js").Selection} Selection */

const MOST_BRANCHES = 25;
const OPEN_SHARE = 0.1; // a path that holds more than this is open at first
const OPEN_DEPTH = 10;

/** @param {Run} run @param {number} retainer */
const stepName = (run, retainer) => [
  h("code", {}, stepOf(run, retainer)),
  run.retainers.local[retainer] === 1 && h("span.faint", {}, "a local variable"),
];

/** The steps from the root. @param {Run} run @param {number} retainer */
export function retainerPath(run, retainer) {
  const steps = [];
  for (let step = retainer; step >= 0; step = run.retainers.parent[step]) {
    steps.unshift(h("li", {}, stepName(run, step)));
  }
  return h("ol.path", {}, steps);
}

/** @param {Selection} selection */
function heldTree(selection) {
  const { run } = selection;
  const amounts = run.retainers.parent.map((_, key) => ({ key, value: 0, variance: 0 }));
  for (const own of tally(selection, (i) => run.samples.retainer[i])) amounts[own.key] = own;
  /** @type {Map<number, typeof amounts>} */
  const children = new Map(); // by parent, with the roots under -1
  for (const amount of [...amounts].reverse()) {
    if (amount.value === 0) continue;
    const parent = run.retainers.parent[amount.key];
    if (!children.has(parent)) children.set(parent, []);
    children.get(parent)?.push(amount);
    if (parent < 0) continue;
    amounts[parent].value += amount.value;
    amounts[parent].variance += amount.variance;
  }
  return children;
}

/** @param {Selection} selection @param {Estimate} amount */
const heldFigure = ({ total, unit }, amount) =>
  h(
    "span.figure.measured",
    { style: `--share: ${percentage(amount.value / total.value)}` },
    formatAmount(amount, unit),
  );

/** The sites whose blocks are at the end of this very path. @param {Selection} selection @param {number} retainer */
function sitesHeld(selection, retainer) {
  const { run, siteOf } = selection;
  const sites = tally(selection, (i) => (run.samples.retainer[i] === retainer ? siteOf[i] : -1));
  return sites
    .slice(0, 3)
    .map((site) =>
      link(
        ".entry.leaf",
        { site: String(site.key), function: "" },
        swatch(selection, site.key),
        h("span.faint", {}, "made at"),
        h("code", {}, positionOf(run, site.key)),
        h("span.faint", {}, shortFunction(functionOf(run, site.key))),
        heldFigure(selection, site),
      ),
    );
}

/**
 * @param {Selection} selection @param {ReturnType<typeof heldTree>} tree @param {number} parent
 * @param {number} depth @returns {HTMLElement[]}
 */
function heldBranches(selection, tree, parent, depth) {
  const children = (tree.get(parent) ?? []).sort((a, b) => b.value - a.value);
  const branches = children.slice(0, MOST_BRANCHES).map((amount) => {
    const open = depth < OPEN_DEPTH && amount.value > OPEN_SHARE * selection.total.value;
    const branch = h(
      "details",
      { open },
      h("summary", {}, stepName(selection.run, amount.key), heldFigure(selection, amount)),
    );
    const fill = () =>
      branch.append(
        ...sitesHeld(selection, amount.key),
        ...heldBranches(selection, tree, amount.key, depth + 1),
      );
    if (open) fill();
    else branch.addEventListener("toggle", fill, { once: true });
    return branch;
  });
  const more = children.length - branches.length;
  return more ? [...branches, h("p.faint.leaf", {}, `and ${more} smaller`)] : branches;
}

/** @param {Selection} selection */
export function retainersView(selection) {
  if (selection.run.root.length === 0) return onlyFromCria("holders");
  const tree = heldTree(selection);
  const held = (tree.get(-1) ?? []).reduce((sum, { value }) => sum + value, 0);
  if (held === 0)
    return emptyView(
      "No holder is known",
      "These blocks died between two walks of the heap. Try a measure of live memory.",
    );
  return h(
    "div",
    {},
    h(
      "p.faint",
      {},
      `The heap is walked near its peak and at exit. The walks reached ${formatShare(held, selection.total.value)} of the selection.`,
    ),
    h("div.held", { id: "held" }, heldBranches(selection, tree, -1, 0)),
  );
}
