// Which samples the state chooses, and what they add up to. Every view draws from a Selection.
import { Flag, stepOf, workerOf } from "./data.js";
import { FILTER_KEYS, itemsOf } from "./state.js";

/** @typedef {import("./data.js").Run} Run */
/** @typedef {import("./state.js").State} State */
/** @typedef {import("./format.js").Estimate} Estimate */

/**
 * @typedef {object} Pool The samples that pass the filters, whatever the time and the measure.
 * @property {Int32Array} filtered
 * @property {ArrayLike<number>} siteOf By sample: the user's frame, once hidden ones are passed.
 * @property {Uint8Array} hidden By frame.
 */

/**
 * @typedef {object} SelectionParts
 * @property {Run} run
 * @property {string} measure
 * @property {string} unit
 * @property {Int32Array} inRange Those filtered that were allocated in the chosen time.
 * @property {Int32Array} chosen Those in range that count in the measure.
 * @property {ArrayLike<number>} weight By sample, in the unit.
 * @property {Float64Array} variance By sample.
 * @property {{weight: ArrayLike<number>, variance: Float64Array}} inBytes Whatever the unit.
 * @property {Estimate} total
 * @property {boolean} isNarrowed By a filter or a range.
 * @property {boolean} isKnown The trace has the data for the measure.
 */

/** @typedef {Pool & SelectionParts} Selection */

/** @type {Record<string, string>} */
export const MEASURES = {
  allocated: "Allocated",
  promoted: "Promoted",
  peak: "Live at the peak",
  end: "Live at the end",
  moment: "Live at a moment",
  unread: "Never read",
};

/** @type {Record<string, string>} */
export const HEAPS = {
  minor: "Died in the minor heap",
  promoted: "Promoted",
  major: "Born in the major heap",
  outside: "Outside the OCaml heap",
  mapping: "In mappings",
};

/** @type {Record<string, string>} */
export const FATES = { died: "Died", survived: "Still live at the end" };

/** @param {Run} run @param {string} measure */
export const measureTitle = ({ endTitle }, measure) =>
  measure === "end" ? endTitle[0].toUpperCase() + endTitle.slice(1) : MEASURES[measure];

/** Those that have a total in the report. @param {Run} run */
export const usualMeasures = ({ native }) =>
  native ? ["allocated", "peak", "end"] : ["allocated", "promoted", "peak", "end"];

/** @type {WeakMap<object, Map<string, {key: string, value: any}>>} */
const remembered = new WeakMap();

/**
 * Keeps the latest result for each owner and name, and reuses it while the key is the same.
 * @template T
 * @param {object} owner @param {string} name @param {unknown} inputs @param {() => T} compute
 * @returns {T}
 */
export function remember(owner, name, inputs, compute) {
  const results = remembered.get(owner) ?? new Map();
  const key = JSON.stringify(inputs);
  if (results.get(name)?.key !== key) results.set(name, { key, value: compute() });
  remembered.set(owner, results);
  return results.get(name).value;
}

/** The domains or the threads that have samples. @param {Run} run @param {"domain" | "thread"} kind */
export const workerLabels = (run, kind) =>
  remember(run, kind, 0, () => {
    const labels = new Set(run.samples.worker.map((_, i) => workerOf(run, kind, i)));
    return [...labels].sort(new Intl.Collator("en", { numeric: true }).compare);
  });

/** @type {Record<string, string>} */
const POSIX_CLASSES = {
  alnum: "a-zA-Z0-9",
  alpha: "a-zA-Z",
  blank: " \\t",
  digit: "0-9",
  lower: "a-z",
  punct: "!-/:-@\\[-`{-~",
  space: "\\s",
  upper: "A-Z",
  xdigit: "0-9a-fA-F",
};

/** Part of a name, or a regular expression as --focus takes it. @param {string} pattern @param {string} [flags] */
export function matcher(pattern, flags = "") {
  const literal = new RegExp(pattern.replace(/[^\w\s]/g, "\\$&"), flags);
  let expression = literal;
  try {
    const classes = pattern.replace(/\[:(\w+):\]/g, (text, name) => POSIX_CLASSES[name] ?? text);
    expression = new RegExp(classes, flags);
  } catch {
    // Not a regular expression, so it is only text.
  }
  return (/** @type {string} */ name) => literal.test(name) || expression.test(name);
}

/** @param {Run} run @param {string} patterns A list. @param {string} [flags] */
export function matchingFrames({ frames, texts }, patterns, flags) {
  const matchers = itemsOf(patterns).map((pattern) => matcher(pattern, flags));
  const matches = texts.map((text) => matchers.some((isMatch) => isMatch(text)));
  return Uint8Array.from(
    frames.name,
    (name, frame) =>
      +(matches[name] || matches[frames.symbol[frame]] || matches[frames.file[frame]]),
  );
}

/** By node: whether its stack has a marked frame. @param {Run} run @param {Uint8Array} frames */
export function stacksThrough(run, frames) {
  const marks = new Uint8Array(run.parent.length);
  for (let node = 1; node < marks.length; node++) {
    marks[node] = marks[run.parent[node]] | frames[run.nodes.frame[node]];
  }
  return marks;
}

/** @param {Run} run @param {Uint8Array} hidden */
function sitesWithout(run, hidden) {
  const user = new Int32Array(run.parent.length).fill(-1);
  for (let node = 1; node < user.length; node++) {
    const frame = run.nodes.frame[node];
    user[node] = hidden[frame] || run.frames.library[frame] ? user[run.parent[node]] : frame;
  }
  return run.samples.node.map((node, i) => (user[node] < 0 ? run.samples.site[i] : user[node]));
}

/** @param {Run} run @param {number} i */
function heapOf({ samples }, i) {
  if (samples.flags[i] & Flag.mapping) return "mapping";
  if (samples.source[i] === 0) return samples.flags[i] & Flag.promoted ? "promoted" : "minor";
  return samples.source[i] === 1 ? "major" : "outside";
}

/** @param {Run} run @param {State} state @returns {((i: number) => unknown)[]} */
function filterTests(run, state) {
  const { node, type, retainer, process, size, life, flags } = run.samples;
  /** @param {string} pattern */
  const through = (pattern) => (pattern ? stacksThrough(run, matchingFrames(run, pattern)) : []);
  const [focused, ignored] = [through(state.focus), through(state.ignore)];
  /** @type {Partial<Record<keyof State, (i: number) => unknown>>} */
  const tests = {
    focus: (i) => focused[node[i]],
    ignore: (i) => !ignored[node[i]],
    type: (i) => run.texts[type[i]] === state.type,
    root: (i) => retainer[i] >= 0 && stepOf(run, run.root[retainer[i]]) === state.root,
    heap: (i) => heapOf(run, i) === state.heap,
    domain: (i) => workerOf(run, "domain", i) === state.domain,
    thread: (i) => workerOf(run, "thread", i) === state.thread,
    process: (i) => process[i] === +state.process,
    minSize: (i) => size[i] >= +state.minSize,
    maxSize: (i) => size[i] <= +state.maxSize,
    minLife: (i) => life[i] >= Math.round(+state.minLife * 1e6),
    maxLife: (i) => life[i] <= Math.round(+state.maxLife * 1e6),
    fate: (i) => (flags[i] & Flag.survived ? "survived" : "died") === state.fate,
  };
  return FILTER_KEYS.flatMap((key) => (state[key] && tests[key]) || []);
}

/** @param {Run} run @param {State} state @returns {Pool} */
function poolOf(run, state) {
  const hidden = matchingFrames(run, state.hide);
  const everything = new Int32Array(run.count).map((_, i) => i);
  return {
    filtered: filterTests(run, state).reduce((samples, test) => samples.filter(test), everything),
    siteOf: state.hide ? sitesWithout(run, hidden) : run.samples.site,
    hidden,
  };
}

/**
 * @param {Run} run @param {string} measure @param {number} [moment]
 * @returns {(i: number) => unknown}
 */
export function countsIn(run, measure, moment = 0) {
  const { flags, born, held, process } = run.samples;
  switch (measure) {
    case "promoted":
      return (i) => flags[i] & Flag.promoted;
    case "peak":
      return (i) => flags[i] & Flag.atPeak;
    case "end":
      return (i) => flags[i] & Flag.survived;
    case "unread":
      return (i) => flags[i] & Flag.tracked && !run.access?.reads[i];
    case "moment":
      return (i) =>
        born[i] <= moment &&
        (flags[i] & Flag.survived
          ? moment <= run.heaps[process[i]].end
          : moment < born[i] + held[i]);
    default:
      return (i) => flags[i] & Flag.allocated;
  }
}

/** @param {Run} run @param {string} unit */
function weightsIn(run, unit) {
  const { bytes, size, hits, process } = run.samples;
  const weight = unit === "blocks" ? bytes.map((total, i) => total / size[i]) : bytes;
  const variance = new Float64Array(run.count).map((_, i) => {
    const wordBytes = run.overview.processes[process[i]].word_size / 8;
    return weight[i] ** 2 * Math.max(1 / hits[i] - wordBytes / bytes[i], 0);
  });
  return { weight, variance };
}

/**
 * @param {{weight: ArrayLike<number>, variance: Float64Array}} selection @param {Int32Array} samples
 * @returns {Estimate}
 */
export function sumOf({ weight, variance }, samples) {
  const sum = { value: 0, variance: 0 };
  for (let k = 0; k < samples.length; k++) {
    sum.value += weight[samples[k]];
    sum.variance += variance[samples[k]];
  }
  return sum;
}

/** @param {Run} run @param {State} state @param {string} measure @returns {Selection} */
export function select(run, state, measure) {
  const filters = FILTER_KEYS.map((key) => state[key]);
  const unit = state.unit === "blocks" ? "blocks" : "bytes";
  return remember(
    run,
    "selection",
    [filters, measure, unit, state.from, state.to, state.at],
    () => {
      const pool = remember(run, "pool", filters, () => poolOf(run, state));
      const [weights, inBytes] = [unit, "bytes"].map((name) =>
        remember(run, name, 0, () => weightsIn(run, name)),
      );
      const { born } = run.samples;
      const from = Math.round(+state.from * 1e6);
      const to = state.to ? Math.round(+state.to * 1e6) : Infinity;
      const inRange =
        state.from || state.to
          ? pool.filtered.filter((i) => born[i] >= from && born[i] <= to)
          : pool.filtered;
      const chosen = inRange.filter(countsIn(run, measure, Math.round(+state.at * 1e6)));
      return {
        ...pool,
        ...weights,
        run,
        measure,
        unit,
        inRange,
        chosen,
        inBytes,
        total: sumOf(weights, chosen),
        isNarrowed: inRange.length < run.count,
        isKnown: measure !== "unread" || run.access !== undefined,
      };
    },
  );
}

/**
 * Adds up samples by a number, largest first. Those whose key is negative are left out.
 * @param {Selection} selection @param {(i: number) => number} keyOf @param {Int32Array} [samples]
 * @returns {(Estimate & {key: number})[]}
 */
export function tally({ weight, variance, chosen }, keyOf, samples = chosen) {
  /** @type {Map<number, Estimate & {key: number}>} */
  const sums = new Map();
  let sum = { key: -1, value: 0, variance: 0 }; // samples come by site, so keys tend to repeat
  for (let k = 0; k < samples.length; k++) {
    const key = keyOf(samples[k]);
    if (key < 0) continue;
    if (key !== sum.key) {
      sum = sums.get(key) ?? { key, value: 0, variance: 0 };
      if (sum.value === 0) sums.set(key, sum);
    }
    sum.value += weight[samples[k]];
    sum.variance += variance[samples[k]];
  }
  return [...sums.values()].sort((a, b) => b.value - a.value);
}

/** @param {Estimate[]} amounts @returns {Estimate} */
export const addUp = (amounts) => ({
  value: amounts.reduce((sum, { value }) => sum + value, 0),
  variance: amounts.reduce((sum, { variance }) => sum + variance, 0),
});

/**
 * A site's type and holder are the report's. Only where the user has changed what the site stands
 * for, by a filter on one of them or by blaming callers, is it what most of `samples` have.
 * @param {Selection} selection @param {State} state @param {number} frame
 * @param {() => Int32Array} samples
 */
export function describe(selection, state, frame, samples) {
  const { run, siteOf } = selection;
  const { type, retainer, site } = run.samples;
  const isReblamed = state.hide && samples().some((i) => siteOf[i] !== site[i]);
  const answers = isReblamed ? undefined : run.answers.get(frame);
  /** @param {number[]} column */
  const commonest = (column) => tally(selection, (i) => column[i], samples())[0]?.key ?? -1;
  return {
    type: state.type || ((answers ? answers.type : run.texts[commonest(type)]) ?? ""),
    retainer: answers && !state.root ? answers.retainer : commonest(retainer),
  };
}
