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
 * Sorts the stacks that go on from a branch by their next function.
 * @param {Selection} selection @param {NodeWeights} weights @param {Branch} parent
 */
function branchSorter({ run, hidden }, { values, variances }, parent) {
  const [frameOf, nameOf] = [run.nodes.frame, run.frames.name];
  const ownName = parent.frame < 0 ? -1 : nameOf[parent.frame];
  /** @type {Map<number, Branch>} */
  const branches = new Map();
  return {
    /** Hidden functions and direct recursion make no step. @param {number} node */
    passes: (node) => hidden[frameOf[node]] === 1 || nameOf[frameOf[node]] === ownName,
    /** @param {number} node @param {number} leaf */
    add(node, leaf) {
      const frame = frameOf[node];
      let branch = branches.get(nameOf[frame]);
      if (!branch) {
        branch = {
          name: functionOf(run, frame),
          frame,
          value: 0,
          variance: 0,
          nodes: [],
          leaves: [],
        };
        branches.set(nameOf[frame], branch);
      }
      branch.value += values[leaf];
      branch.variance += variances[leaf];
      branch.nodes.push(node);
      branch.leaves.push(leaf);
    },
    finish: () => new Map(Array.from(branches.values(), (branch) => [branch.name, branch])),
  };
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
    const sorter = branchSorter(selection, totals, branch);
    for (const pending = [...branch.nodes]; pending.length;) {
      for (let node = first[pending.pop() ?? 0]; node; node = next[node]) {
        if (totals.values[node] === 0) continue;
        if (sorter.passes(node)) pending.push(node);
        else sorter.add(node, node);
      }
    }
    return sorter.finish();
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
  const nodes = [];
  for (let node = 0; node < run.parent.length; node++)
    if (weights.values[node] > 0) nodes.push(node);
  /** @type {Branch} */
  const root = { name: "all", frame: -1, ...selection.total, nodes, leaves: nodes };
  /** @param {Branch} branch */
  const callersOf = (branch) => {
    const sorter = branchSorter(selection, weights, branch);
    for (let k = 0; k < branch.nodes.length; k++) {
      let node = branch.nodes[k];
      while (node && sorter.passes(node)) node = run.parent[node];
      if (node) sorter.add(node, branch.leaves[k]);
    }
    return sorter.finish();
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
