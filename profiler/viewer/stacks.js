// Call stacks as trees of function names, from either end. A branch is expanded only when it is
// asked for, so the work follows what is drawn, not the size of the profile.
import { functionOf } from "./data.js";
import { remember, sumOf, tally } from "./selection.js";

/** @typedef {import("./data.js").Run} Run */
/** @typedef {import("./selection.js").Selection} Selection */

/**
 * @typedef {object} Branch Stacks that agree so far. Direct recursion counts as one step.
 * @property {string} name
 * @property {number} frame One frame with that name, or -1 at the root.
 * @property {number} value
 * @property {number} variance
 * @property {number[]} nodes Where each of the stacks has got to.
 * @property {number[]} leaves Beside those: the node whose weight it brings.
 * @property {Map<string, Branch>} [children]
 */

/** @typedef {{root: Branch, expand: (branch: Branch) => Map<string, Branch>}} StackTree */

/** @typedef {{values: Float64Array, variances: Float64Array}} NodeWeights */

/** What the stacks that end at each node weigh. @param {Selection} selection @returns {NodeWeights} */
function leafWeights({ run, weight, variance, chosen }) {
  const [values, variances] = [0, 1].map(() => new Float64Array(run.parent.length));
  for (const i of chosen) {
    values[run.samples.node[i]] += weight[i];
    variances[run.samples.node[i]] += variance[i];
  }
  return { values, variances };
}

/** @param {Run} run */
function childLinks({ parent }) {
  const [first, next] = [new Int32Array(parent.length), new Int32Array(parent.length)];
  for (let node = parent.length - 1; node > 0; node--) {
    next[node] = first[parent[node]];
    first[parent[node]] = node;
  }
  return { first, next };
}

/**
 * @param {Run} run @param {Map<string, Branch>} children @param {number} node
 * @param {NodeWeights} weights @param {number} leaf
 */
function addToBranch(run, children, node, weights, leaf) {
  const frame = run.nodes.frame[node];
  const name = functionOf(run, frame);
  let branch = children.get(name);
  if (!branch) {
    branch = { name, frame, value: 0, variance: 0, nodes: [], leaves: [] };
    children.set(name, branch);
  }
  branch.value += weights.values[leaf];
  branch.variance += weights.variances[leaf];
  branch.nodes.push(node);
  branch.leaves.push(leaf);
}

/** @param {Selection} selection @param {Branch} branch @returns {(node: number) => boolean} */
function passesOver({ run, hidden }, branch) {
  const name = run.frames.name[branch.frame];
  return (node) =>
    hidden[run.nodes.frame[node]] === 1 || run.frames.name[run.nodes.frame[node]] === name;
}

/** @param {Selection} selection @returns {StackTree} */
function treeFromRoots(selection) {
  const { run } = selection;
  const { first, next } = remember(run, "children", 0, () => childLinks(run));
  const totals = leafWeights(selection);
  for (let node = run.parent.length - 1; node > 0; node--) {
    totals.values[run.parent[node]] += totals.values[node];
    totals.variances[run.parent[node]] += totals.variances[node];
  }
  /** @param {Branch} branch */
  const childrenOf = (branch) => {
    const children = new Map();
    const isPassed = passesOver(selection, branch);
    for (const pending = [...branch.nodes]; pending.length;) {
      for (let node = first[pending.pop() ?? 0]; node; node = next[node]) {
        if (totals.values[node] === 0) continue;
        if (isPassed(node)) pending.push(node);
        else addToBranch(run, children, node, totals, node);
      }
    }
    return children;
  };
  return {
    root: { name: "all", frame: -1, ...selection.total, nodes: [0], leaves: [0] },
    expand: (branch) => (branch.children ??= childrenOf(branch)),
  };
}

/** @param {Selection} selection @returns {StackTree} */
function treeFromAllocations(selection) {
  const { run } = selection;
  const weights = leafWeights(selection);
  const nodes = [...weights.values.keys()].filter((node) => weights.values[node] > 0);
  /** @type {Branch} */
  const root = { name: "all", frame: -1, ...selection.total, nodes, leaves: nodes };
  /** @param {Branch} branch */
  const callersOf = (branch) => {
    const children = new Map();
    const isPassed = passesOver(selection, branch);
    branch.nodes.forEach((node, k) => {
      while (node && isPassed(node)) node = run.parent[node];
      if (node) addToBranch(run, children, node, weights, branch.leaves[k]);
    });
    return children;
  };
  return { root, expand: (branch) => (branch.children ??= callersOf(branch)) };
}

/** @param {Selection} selection @param {boolean} inverted @returns {StackTree} */
export const stackTree = (selection, inverted) =>
  remember(selection, "tree", inverted, () =>
    (inverted ? treeFromAllocations : treeFromRoots)(selection),
  );

/** @typedef {{name: string, value: number, variance: number}} Neighbour */

/**
 * The functions just outside and just inside the innermost call of `name` in each stack.
 * @param {Selection} selection @param {Int32Array} samples @param {string} name
 * @returns {{total: number, callers: Neighbour[], callees: Neighbour[]}}
 */
export function neighboursOf(selection, samples, name) {
  const { run, hidden } = selection;
  const text = run.texts.indexOf(name);
  // By node: the innermost call of `name` above it, what that calls, and what called it.
  const [inside, callee, caller] = [0, 1, 2].map(() => new Int32Array(run.parent.length).fill(-1));
  const latest = new Int32Array(run.parent.length).fill(-1); // the innermost other function
  for (let node = 1; node < latest.length; node++) {
    const [above, frame] = [run.parent[node], run.nodes.frame[node]];
    const own = hidden[frame] ? -1 : run.frames.name[frame];
    const isCall = run.frames.name[frame] === text;
    latest[node] = isCall || own < 0 ? latest[above] : own;
    inside[node] = isCall ? node : inside[above];
    caller[node] = isCall ? latest[above] : caller[above];
    callee[node] = isCall ? -1 : callee[above] >= 0 || inside[above] < 0 ? callee[above] : own;
  }
  const within = samples.filter((i) => inside[run.samples.node[i]] >= 0);
  /** @param {Int32Array} column */
  const ranked = (column) =>
    tally(selection, (i) => column[run.samples.node[i]], within).map(({ key, ...amount }) => ({
      name: run.texts[key],
      ...amount,
    }));
  return {
    total: sumOf(selection, within).value,
    callers: ranked(caller),
    callees: ranked(callee),
  };
}

/**
 * One line a stack, with its weight in the selection's unit. Only those that go through `zoom`.
 * @param {Selection} selection @param {string[]} zoom @param {boolean} inverted
 */
export function foldedStacks(selection, zoom, inverted) {
  const { run, hidden } = selection;
  /** @type {Map<string, number>} */
  const lines = new Map();
  leafWeights(selection).values.forEach((value, leaf) => {
    if (value === 0) return;
    const frames = [];
    for (let node = leaf; node; node = run.parent[node]) {
      if (!hidden[run.nodes.frame[node]]) frames.push(run.nodes.frame[node]);
    }
    frames.reverse();
    const names = frames.map((frame) => functionOf(run, frame));
    const steps = names.filter((name, k) => name !== names[k - 1]);
    if (inverted) steps.reverse();
    if (zoom.some((name, row) => steps[row] !== name)) return;
    const symbols = frames.map((frame) => run.texts[run.frames.symbol[frame]].replace(/;/g, ":"));
    const stack = symbols.join(";").replace(/[\r\n]/g, " ") || "??";
    lines.set(stack, (lines.get(stack) ?? 0) + value);
  });
  return Array.from(lines, ([stack, value]) => `${stack} ${Math.round(value)}\n`).join("");
}
