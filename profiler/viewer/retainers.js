// The retainer tree: who holds the memory, from each root down to the sites.
import { functionOf, positionOf, stepOf } from "./data.js";
import { emptyView, h, keptDetails } from "./dom.js";
import { formatAmount, formatShare, percentage } from "./format.js";
import { addUp, tally } from "./selection.js";
import { link, openSite } from "./state.js";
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
    {
      style: `--share: ${percentage(amount.value / total.value)}`,
      "data-value": Math.round(amount.value),
    },
    formatAmount(amount, unit),
  );

/** A site whose blocks are at the end of this very path. @param {Selection} selection @param {number} retainer @param {Estimate & {key: number}} site */
const heldSite = (selection, retainer, site) =>
  link(
    ".entry.leaf",
    { ...openSite(site.key), under: String(retainer) },
    swatch(selection, site.key),
    h("span.faint", {}, "made at"),
    h("code", {}, positionOf(selection.run, site.key)),
    h("span.faint", {}, functionOf(selection.run, site.key)),
    heldFigure(selection, site),
  );

/**
 * The longer paths and the sites under a path, by size, and one row for the rest.
 * @param {Selection} selection @param {ReturnType<typeof heldTree>} tree @param {number} parent
 * @param {number} depth @returns {HTMLElement[]}
 */
function heldBranches(selection, tree, parent, depth) {
  const { run, siteOf, total } = selection;
  const sites =
    parent < 0
      ? []
      : tally(selection, (i) => (run.samples.retainer[i] === parent ? siteOf[i] : -1));
  const amounts = [...(tree.get(parent) ?? []), ...sites].sort((a, b) => b.value - a.value);
  const rows = amounts
    .slice(0, MOST_BRANCHES)
    .map((amount) =>
      sites.includes(amount)
        ? heldSite(selection, parent, amount)
        : keptDetails(
            `held ${amount.key}`,
            depth < OPEN_DEPTH && amount.value > OPEN_SHARE * total.value,
            [...stepName(run, amount.key), heldFigure(selection, amount)],
            () => heldBranches(selection, tree, amount.key, depth + 1),
          ),
    );
  const rest = amounts.slice(MOST_BRANCHES);
  if (rest.length === 0) return rows;
  const label = `and ${rest.length} smaller ones`;
  return [...rows, h("p.faint.leaf.rest", {}, label, heldFigure(selection, addUp(rest)))];
}

/** @param {Selection} selection */
export function retainersView(selection) {
  const { run, total } = selection;
  if (run.root.length === 0) return onlyFromCria("holders");
  const tree = heldTree(selection);
  const held = addUp(tree.get(-1) ?? []);
  if (held.value === 0)
    return emptyView(
      "No holder is known",
      "These blocks died between two walks of the heap. Try a measure of live memory.",
    );
  const unseen = { value: total.value - held.value, variance: total.variance - held.variance };
  return h(
    "div",
    {},
    h(
      "p.faint",
      {},
      `The heap is walked near its peaks and at the end. The walks reached ${formatShare(held.value, total.value)} of the selection.`,
    ),
    h(
      "div.held",
      { id: "held" },
      heldBranches(selection, tree, -1, 0),
      unseen.value >= 1 &&
        h("p.faint.leaf.rest", {}, "no walk saw it", heldFigure(selection, unseen)),
    ),
  );
}
