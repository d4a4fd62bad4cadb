// Histograms of block size and lifetime. A click on a bar filters by it.
import { emptyView, h } from "./dom.js";
import { formatAmount, formatShare, formatSize, formatTime, percentage } from "./format.js";
import { tally } from "./selection.js";
import { link } from "./state.js";

/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./state.js").State} State */

/**
 * @typedef {object} Scale Bin 0 starts at 0, and each later one at a power of `base`.
 * @property {string} title
 * @property {number[]} values By sample.
 * @property {number} base
 * @property {(value: number) => string} format
 * @property {(least: number, most: number) => Partial<State>} filter
 */

/** @param {number} bytes */
function binarySize(bytes) {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), 4);
  return power ? `${bytes / 1024 ** power} ${"KMGT"[power - 1]}iB` : formatSize(bytes);
}

/** @param {Selection} selection @param {Int32Array} samples @param {Scale} scale */
function histogram(selection, samples, { title, values, base, format, filter }) {
  const perLog = 1 / Math.log(base);
  const bins = tally(
    selection,
    (i) => Math.floor(Math.log(values[i] || 1) * perLog + 1e-12),
    samples,
  );
  const total = bins.reduce((sum, { value }) => sum + value, 0);
  const keys = bins.map(({ key }) => key);
  const rows = [];
  for (let key = Math.min(...keys); key <= Math.max(...keys); key++) {
    const [least, bound] = [key ? base ** key : 0, base ** (key + 1)];
    const bin = bins[keys.indexOf(key)];
    rows.push(
      link(
        ".bin",
        filter(least, bound - 1),
        h("span.faint", {}, `${format(least)} – ${format(bound)}`),
        h(
          "span.track",
          {},
          bin && h("i", { style: `width: ${percentage(bin.value / bins[0].value)}` }),
        ),
        h("span", {}, bin ? formatAmount(bin, selection.unit) : "–"),
        h("span.faint", {}, bin && formatShare(bin.value, total)),
      ),
    );
  }
  return h("section", {}, h("h3", {}, title), rows);
}

/** @param {Selection} selection @param {Int32Array} samples */
export function histograms(selection, samples) {
  const { size, life } = selection.run.samples;
  return [
    histogram(selection, samples, {
      title: "Block size",
      values: size,
      base: 2,
      format: binarySize,
      filter: (least, most) => ({ minSize: String(least), maxSize: String(most) }),
    }),
    histogram(selection, samples, {
      title: selection.run.native ? "Lifetime" : "Lifetime, until the collector finds it dead",
      values: life,
      base: 10,
      format: formatTime,
      filter: (least, most) => ({ minLife: String(least / 1e6), maxLife: String(most / 1e6) }),
    }),
  ];
}

/** @param {Selection} selection */
export function histogramsView(selection) {
  if (selection.chosen.length === 0)
    return emptyView("No blocks", "No sample passes the filters in this measure.");
  return h("div.columns", { id: "histograms" }, histograms(selection, selection.chosen));
}
