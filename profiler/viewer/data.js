// The data that profiler/output/html.c embeds. Tables are columns of numbers: a text is an index
// in `texts`, and -1 is none. Times are microseconds, and sizes are bytes.

/**
 * @typedef {object} Finding As in the JSON report.
 * @property {string} kind
 * @property {number} user_site
 * @property {number[]} user_sites
 * @property {string[]} [structure]
 * @property {number} bytes
 * @property {string} metric
 * @property {string} evidence
 * @property {string} advice
 */

/**
 * @typedef {object} Overview The top of the JSON report.
 * @property {string} headline
 * @property {string} metric
 * @property {number} [sampling_rate]
 * @property {number} duration_s
 * @property {number} samples
 * @property {number} allocated_bytes
 * @property {number} allocated_error_bytes
 * @property {number} promoted_bytes
 * @property {number} promoted_error_bytes
 * @property {number} peak_live_bytes
 * @property {number} peak_live_error_bytes
 * @property {number} live_at_end_bytes
 * @property {number} live_at_end_error_bytes
 * @property {boolean} live_at_end_includes_garbage
 * @property {boolean} peak_includes_garbage
 * @property {number} [garbage_at_peak_bytes]
 * @property {number} [garbage_at_peak_error_bytes]
 * @property {{share: number, longest_pause_s: number}} [collector]
 * @property {string} [selection]
 * @property {boolean} thinned
 * @property {string[]} notes
 * @property {Finding[]} findings
 * @property {{trace: string, executable: string, command?: string, pid: number, threads: number,
 *   word_size: number}[]} processes
 */

/**
 * @typedef {object} SiteAnswers What is known of a user site over the whole run.
 * @property {number} frame
 * @property {string} [type]
 * @property {number} retainer
 * @property {Record<string, [number, number]>} amounts If it has a finding: bytes and their error, by metric.
 * @property {string[]} findings
 * @property {string[]} marks
 * @property {number} [lifetime_score]
 * @property {{usage_score: number, useful_lifetime_score: number}} [access]
 */

/**
 * @typedef {object} Source
 * @property {string} file
 * @property {string} state
 * @property {boolean} whole If not, it has only the lines near sites.
 * @property {Record<number, string>} lines By number.
 */

/**
 * @typedef {object} Heap A process's memory at the times that it reported.
 * @property {number} start
 * @property {number} end
 * @property {number[]} time
 * @property {number[]} heap
 * @property {number[]} resident
 * @property {number[]} pause The collector's longest since the time before.
 * @property {Record<string, number[]>} [parts] Of the resident size, at the times that are `known`.
 * @property {string[]} domain By worker: the label of its domain.
 * @property {string[]} thread Likewise.
 */

/**
 * @typedef {object} RawRun
 * @property {Overview} overview
 * @property {boolean} native Only malloc was traced.
 * @property {number} depthLimit If not 0, stacks keep only this many of their innermost entries.
 * @property {string} endTitle "live at exit", or what is true in its place.
 * @property {string[]} caveats The first of the overview's notes.
 * @property {string[]} texts
 * @property {Record<"up" | "frame", number[]>} nodes The tree of call stacks. Node 0 is the root,
 *   and a node's parent is `up` places before it.
 * @property {Record<"name" | "symbol" | "file" | "line" | "start" | "end" | "library", number[]>}
 *   frames `name` is the function as users write it, and `symbol` as the trace does.
 * @property {Record<"parent" | "name" | "local", number[]>} retainers Parents come first.
 * @property {Record<"node" | "site" | "type" | "retainer" | "process" | "worker" | "source" |
 *   "flags" | "size" | "hits" | "born" | "life" | "held" | "bytes", number[]>} samples `site` is
 *   the user's frame, `hits` the words sampled, and `bytes` what the sample stands for. It was
 *   reachable for the time `held`, and collected after `life`.
 * @property {Record<"reads" | "writes" | "first" | "last" | "coverage", number[]>} [access] By
 *   sample. `first` and `last` are thousandths of its life, and `coverage` is a percentage.
 * @property {SiteAnswers[]} sites
 * @property {Source[]} sources
 * @property {Heap[]} heaps By process.
 */

/**
 * @typedef {RawRun & {duration: number, count: number, parent: Int32Array, root: Int32Array,
 *   answers: Map<number, SiteAnswers>, columns: Map<number, string>}} Run `root` is by retainer,
 *   and the maps by frame.
 */

/**
 * @typedef {object} Change As in `cria diff --format json`.
 * @property {number} old_bytes
 * @property {number} new_bytes
 * @property {number} change_bytes
 * @property {number} error_bytes
 * @property {boolean} significant
 */

/** @typedef {Change & {name: string, file: string, line?: number, old_line?: number}} SiteChange */

/**
 * @typedef {object} Diff
 * @property {string} metric The one to open on.
 * @property {number} deviations A change is real if it exceeds so many of the noise.
 * @property {string[]} notes
 * @property {Record<string, Change & {headline: string, user_sites: SiteChange[]}>} metrics
 */

/** @typedef {{run: Run, base?: Run, diff?: Diff}} PageData `base` is the older of two runs. */

export const Flag = { promoted: 1, survived: 2, atPeak: 4, tracked: 8, allocated: 16, mapping: 32 };

/** Sites that share a line are told apart by their columns. @param {RawRun} run */
function tellingColumns({ sites, frames }) {
  /** @type {Map<string, number[]>} */
  const lines = new Map();
  for (const { frame } of sites) {
    const key = `${frames.file[frame]} ${frames.line[frame]}`;
    if (frames.line[frame]) lines.set(key, [...(lines.get(key) ?? []), frame]);
  }
  /** @type {Map<number, string>} */
  const columns = new Map();
  for (const group of lines.values()) {
    const needsEnds = new Set(group.map((frame) => frames.start[frame])).size < group.length;
    for (const frame of group.length > 1 ? group : []) {
      columns.set(frame, `:${frames.start[frame]}${needsEnds ? `-${frames.end[frame]}` : ""}`);
    }
  }
  return columns;
}

/** @param {RawRun} raw @returns {Run} */
function prepareRun(raw) {
  const root = new Int32Array(raw.retainers.parent.length);
  raw.retainers.parent.forEach((parent, path) => (root[path] = parent < 0 ? path : root[parent]));
  return {
    ...raw,
    duration: Math.max(Math.round(raw.overview.duration_s * 1e6), 1),
    count: raw.samples.node.length,
    parent: new Int32Array(raw.nodes.up).map((up, node) => node - up),
    root,
    answers: new Map(raw.sites.map((site) => [site.frame, site])),
    columns: tellingColumns(raw),
  };
}

/** @param {any} raw @returns {PageData} */
export function preparePage({ run, base, diff }) {
  const { allocated, promoted, peak, end } = diff ?? {};
  return {
    run: prepareRun(run),
    base: base && prepareRun(base),
    diff: diff && { ...diff, metrics: { allocated, promoted, peak, end } },
  };
}

/** @param {Run} run @param {number} frame */
export const functionOf = (run, frame) => run.texts[run.frames.name[frame]];

/** @param {Run} run @param {number} frame */
export const fileOf = (run, frame) => run.texts[run.frames.file[frame]];

/** @param {string} path */
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** @param {Run} run @param {number} frame */
export function positionOf(run, frame) {
  const line = run.frames.line[frame];
  return baseName(fileOf(run, frame)) + (line ? `:${line}${run.columns.get(frame) ?? ""}` : "");
}

/** @param {Run} run @param {number} retainer */
export const stepOf = (run, retainer) => run.texts[run.retainers.name[retainer]];

/** @param {Run} run @param {number} process */
export function processLabel(run, process) {
  const { pid, command, executable } = run.overview.processes[process];
  return `${pid} ${command ?? executable}`;
}

/** @param {Run} run @param {number} frame @returns {Source | undefined} */
export const sourceOf = (run, frame) => run.sources.find(({ file }) => file === fileOf(run, frame));

/** @param {Run} run @param {"domain" | "thread"} kind @param {number} i */
export const workerOf = ({ heaps, samples }, kind, i) =>
  heaps[samples.process[i]][kind][samples.worker[i]];
