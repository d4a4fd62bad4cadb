// The numbers behind the timeline. It is cut into stretches, and each is drawn at its highest
// point, so that no peak is too short to see.
import { Flag } from "./data.js";
import { remember } from "./selection.js";

/** @typedef {import("./data.js").Heap} Heap */
/** @typedef {import("./data.js").Run} Run */
/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {{start: number, end: number}} Span The microseconds that the timeline shows. */

/**
 * @typedef {object} Stack
 * @property {Float64Array[]} tops The upper edge of each band, from the lowest, by stretch.
 * @property {Float64Array} times By stretch: when it was that high.
 */

export const STRETCHES = 400;
const BANDS = 6; // sites with a colour of their own

/** The bands of resident memory, from the lowest, and the parts in each. */
export const RESIDENT_BANDS = [
  { label: "live", parts: ["live"] },
  { label: "garbage", parts: ["garbage"] },
  { label: "free heap", parts: ["free_heap"] },
  { label: "minor heap", parts: ["minor_heap"] },
  { label: "outside the heap", parts: ["stacks", "channels", "bigarrays", "malloc", "profiler"] },
  { label: "code and files", parts: ["files"] },
  { label: "unexplained", parts: ["other"] },
];

/** The first time at which a sample is no longer live. @param {Run} run @param {number} i */
export function lossOf({ samples, heaps }, i) {
  const survived = samples.flags[i] & Flag.survived;
  return survived ? heaps[samples.process[i]].end + 1 : samples.born[i] + samples.held[i];
}

/** The sites that hold the most at some time. @param {Selection} selection @returns {number[]} */
export function bandSites({ run, filtered, siteOf }) {
  return remember(filtered, "bands", 0, () => {
    const { bytes, born, flags } = run.samples;
    const areas = new Float64Array(run.frames.name.length);
    for (const i of filtered) {
      const share = flags[i] & Flag.atPeak ? 1 : (lossOf(run, i) - born[i]) / run.duration;
      areas[siteOf[i]] += bytes[i] * share;
    }
    const least = areas.reduce((a, b) => a + b, 0) / 200;
    const sites = [...areas.keys()].filter((frame) => areas[frame] > least);
    return sites.sort((a, b) => areas[b] - areas[a]).slice(0, BANDS);
  });
}

/**
 * Follows bands through changes that come in time order.
 * @param {number} bandCount @param {Span} span @param {ArrayLike<number>} times
 * @param {(change: number, heights: Float64Array) => void} apply
 * @returns {Stack}
 */
function highestPoints(bandCount, { start, end }, times, apply) {
  const heights = new Float64Array(bandCount);
  const stack = {
    tops: Array.from(heights, () => new Float64Array(STRETCHES)),
    times: new Float64Array(STRETCHES),
  };
  let next = 0;
  for (let x = 0; x < STRETCHES; x++) {
    const bound = x + 1 < STRETCHES ? start + ((end - start) * (x + 1)) / STRETCHES : end + 1;
    let highest = -Infinity;
    let now = Math.ceil(start + ((end - start) * x) / STRETCHES);
    do {
      while (next < times.length && times[next] <= now) apply(next++, heights);
      let total = 0;
      for (let band = 0; band < bandCount; band++) total += heights[band];
      if (total > highest + 0.5) {
        [highest, stack.times[x]] = [total, now];
        for (let band = 0, top = 0; band < bandCount; band++) {
          stack.tops[band][x] = top += Math.max(heights[band], 0);
        }
      }
      now = times[next];
    } while (now < bound);
  }
  return stack;
}

/** Births as a sample's number, and losses as its complement. @param {Run} run */
function liveChanges(run) {
  const { born } = run.samples;
  const lasting = [...born.keys()].filter((i) => lossOf(run, i) > born[i]);
  const times = new Float64Array(2 * lasting.length);
  lasting.forEach((i, k) => {
    times[2 * k] = born[i];
    times[2 * k + 1] = lossOf(run, i);
  });
  const order = new Int32Array(times.length).map((_, k) => k).sort((a, b) => times[a] - times[b]);
  return {
    samples: order.map((k) => (k % 2 ? ~lasting[k >> 1] : lasting[k >> 1])),
    times: times.map((_, k) => times[order[k]]),
  };
}

/** Live bytes by site, with all the smaller ones on top. @param {Selection} selection @param {Span} span */
export function liveStack(selection, span) {
  const { run, filtered, siteOf } = selection;
  const sites = bandSites(selection);
  const bandOf = new Int8Array(run.count).fill(-1);
  for (const i of filtered) {
    const band = sites.indexOf(siteOf[i]);
    bandOf[i] = band < 0 ? sites.length : band;
  }
  const { samples, times } = remember(run, "changes", 0, () => liveChanges(run));
  return highestPoints(sites.length + 1, span, times, (change, heights) => {
    const i = samples[change] < 0 ? ~samples[change] : samples[change];
    if (bandOf[i] >= 0) heights[bandOf[i]] += run.samples.bytes[i] * (samples[change] < 0 ? -1 : 1);
  });
}

/**
 * Figures that each process reports from time to time, added up. Between two reports, a figure is
 * taken to move evenly.
 * @param {Run} run @param {Span} span @param {number} bandCount
 * @param {(heap: Heap, point: number) => number[] | undefined} read
 */
function reportedStack(run, span, bandCount, read) {
  const step = Math.max((span.end - span.start) / STRETCHES, 1);
  /** @type {{time: number, change: number[]}[]} */
  const changes = [];
  for (const heap of run.heaps) {
    let [time, shown] = [Infinity, Array(bandCount).fill(0)];
    /** @param {number} at @param {number[]} values */
    const moveTo = (at, values) => {
      changes.push({ time: at, change: values.map((value, band) => value - shown[band]) });
      shown = values;
    };
    heap.time.forEach((next, point) => {
      const [from, to] = [shown, read(heap, point)];
      if (!to) return;
      for (let at = Math.max(time, span.start); at < Math.min(next, span.end); at += step) {
        const share = (at - time) / (next - time);
        moveTo(
          Math.floor(at),
          to.map((value, band) => from[band] + (value - from[band]) * share),
        );
      }
      moveTo((time = next), to);
    });
    moveTo(heap.end + 1, Array(bandCount).fill(0));
  }
  changes.sort((a, b) => a.time - b.time);
  return highestPoints(
    bandCount,
    span,
    changes.map(({ time }) => time),
    (k, heights) => changes[k].change.forEach((change, band) => (heights[band] += change)),
  );
}

/** @param {Run} run @param {Span} span */
export const residentStack = (run, span) =>
  reportedStack(run, span, RESIDENT_BANDS.length, ({ parts }, point) =>
    parts?.known[point]
      ? RESIDENT_BANDS.map((band) => band.parts.reduce((sum, name) => sum + parts[name][point], 0))
      : undefined,
  );

/** @param {Run} run @param {Span} span @param {"heap" | "resident"} kind */
export const sizeCurve = (run, span, kind) =>
  reportedStack(run, span, 1, (heap, point) =>
    heap[kind][point] ? [heap[kind][point]] : undefined,
  ).tops[0];

/** The collector's longest pause in each stretch. @param {Run} run @param {Span} span */
export function pauseCurve(run, { start, end }) {
  const longest = new Float64Array(STRETCHES);
  for (const { time, pause } of run.heaps) {
    time.forEach((at, point) => {
      const x = Math.min(Math.floor(((at - start) * STRETCHES) / (end - start)), STRETCHES - 1);
      if (at >= start && at <= end) longest[x] = Math.max(longest[x], pause[point]);
    });
  }
  return longest;
}
