// The data that profiler/output/html.c embeds. Tables are columns of numbers: a text is an index
// in `texts`, and -1 is none. Times are microseconds, and sizes are bytes.

/**
 * @typedef {object} Finding As in the JSON report.
 * @property {string} kind
 * @property {number} user_site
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
 * @property {boolean} truncated
 * @property {boolean} thinned
 * @property {string[]} notes
 * @property {Finding[]} findings
 * @property {{trace: string, executable: string, command?: string, pid: number, threads: number,
 *   word_size: number}[]} processes
 */

/**
 * @typedef {object} SiteAnswers What is known of a user site over the whole run.
 * @property {number} frame
 * @property {string[]} findings
 * @property {string[]} marks
 * @property {number} [lifetime_score]
 * @property {{usage_score: number, useful_lifetime_score: number}} [access]
 */

/** @typedef {{file: string, state: string, lines: string[]}} Source */

/**
 * @typedef {object} RawRun
 * @property {Overview} overview
 * @property {boolean} native Only malloc was traced.
 * @property {number} depthLimit If not 0, stacks keep only this many of their innermost entries.
 * @property {string[]} texts
 * @property {Record<"up" | "frame", number[]>} nodes The tree of call stacks. Node 0 is the root,
 *   and a node's parent is `up` places before it.
 * @property {Record<"name" | "file" | "line" | "start" | "end" | "library", number[]>} frames
 * @property {Record<"parent" | "name" | "local", number[]>} retainers Parents come first.
 * @property {Record<"node" | "site" | "type" | "retainer" | "process" | "thread" | "source" |
 *   "flags" | "size" | "hits" | "born" | "life" | "bytes", number[]>} samples `site` is the user's
 *   frame, `hits` the words sampled, and `bytes` what the sample stands for.
 * @property {Record<"reads" | "writes" | "first" | "last" | "coverage", number[]>} [access] By
 *   sample. `first` and `last` are thousandths of its life, and `coverage` is a percentage.
 * @property {SiteAnswers[]} sites
 * @property {Source[]} sources
 * @property {{start: number, end: number, time: number[], heap: number[], resident: number[]}[]}
 *   heaps By process.
 */

/**
 * @typedef {RawRun & {duration: number, count: number, parent: Int32Array, root: Int32Array,
 *   answers: Map<number, SiteAnswers>}} Run `root` is by retainer, and `answers` by frame.
 */

/**
 * @typedef {object} Change As in `cria diff --format json`.
 * @property {number} old_bytes
 * @property {number} new_bytes
 * @property {number} change_bytes
 * @property {number} error_bytes
 * @property {boolean} significant
 */

/** @typedef {Change & {function: string, file: string, line?: number, old_line?: number}} SiteChange */
/** @typedef {Record<string, Change & {user_sites: SiteChange[]}>} Diff By metric. */
/** @typedef {{run: Run, base?: Run, diff?: Diff}} PageData `base` is the older of two runs. */

export const Flag = { promoted: 1, survived: 2, atPeak: 4, tracked: 8 };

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
    sources: raw.sources.map((source) => {
      const lines = /** @type {string[]} */ ([]);
      for (const [number, text] of Object.entries(source.lines)) lines[+number - 1] = text;
      return { ...source, lines: Array.from(lines, (text) => text ?? "") };
    }),
    answers: new Map(raw.sites.map((site) => [site.frame, site])),
  };
}

/** @returns {PageData} */
export function loadData() {
  const raw = JSON.parse(document.getElementById("data")?.textContent ?? "");
  return { run: prepareRun(raw.run), base: raw.base && prepareRun(raw.base), diff: raw.diff };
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
  return baseName(fileOf(run, frame)) + (line ? `:${line}` : "");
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
