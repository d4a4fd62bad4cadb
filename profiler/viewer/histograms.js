// Histograms of block size and lifetime. A click on a bar filters by it.
import { Flag } from "./data.js";
import { emptyView, h } from "./dom.js";
import { formatAmount, formatShare, formatSize, formatTime, percentage } from "./format.js";
import { sumOf, tally } from "./selection.js";
import { link } from "./state.js";

/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./state.js").State} State */

/**
 * @typedef {object} Scale Bin 0 starts at 0, and each later one at a power of `base`.
 * @property {string} title
 * @property {number[]} values By sample.
 * @property {number} base
 * @property {(value: number) => string} format
 * @property {boolean} [endsWithDeath] Then a survivor has no value yet.
 * @property {(least: number, most: number) => Partial<State>} filter
 */

/** @param {number} bytes */
function binarySize(bytes) {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), 4);
  return power ? `${bytes / 1024 ** power} ${"KMGT"[power - 1]}iB` : formatSize(bytes);
}

/** @param {Selection} selection @param {Int32Array} samples @param {Scale} scale */
function histogram(selection, samples, { title, values, base, format, filter, endsWithDeath }) {
  const isOpen = (/** @type {number} */ i) =>
    endsWithDeath && selection.run.samples.flags[i] & Flag.survived;
  const perLog = 1 / Math.log(base);
  const binOf = (/** @type {number} */ i) => Math.floor(Math.log(values[i] || 1) * perLog + 1e-12);
  const bins = tally(selection, (i) => (isOpen(i) ? -1 : binOf(i)), samples);
  const survivors = sumOf(selection, samples.filter(isOpen));
  const total = sumOf(selection, samples).value;
  const most = Math.max(bins[0]?.value ?? 0, survivors.value);
  /** @param {string} label @param {Partial<State>} target @param {import("./format.js").Estimate} [bin] */
  const row = (label, target, bin) =>
    link(
      ".bin",
      target,
      h("span.faint", {}, label),
      h("span.track", {}, bin && h("i", { style: `width: ${percentage(bin.value / most)}` })),
      h(
        "span",
        { "data-value": Math.round(bin?.value ?? 0) },
        bin ? formatAmount(bin, selection.unit) : "–",
      ),
      h("span.faint", {}, bin && formatShare(bin.value, total)),
    );
  const keys = bins.map(({ key }) => key);
  const rows = [];
  for (let key = Math.min(...keys); key <= Math.max(...keys); key++) {
    const [least, bound] = [key ? base ** key : 0, base ** (key + 1)];
    const label = `${format(least)} – ${format(bound)}`;
    rows.push(row(label, filter(least, bound - 1), bins[keys.indexOf(key)]));
  }
  if (survivors.value > 0) rows.push(row("never died", { fate: "survived" }, survivors));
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
      filter: (least, most) => ({
        minLife: String(least / 1e6),
        maxLife: String(most / 1e6),
        fate: "died",
      }),
      endsWithDeath: true,
    }),
  ];
}

/** @param {Selection} selection */
export function histogramsView(selection) {
  if (selection.chosen.length === 0)
    return emptyView("No blocks", "No sample passes the filters in this measure.");
  return h("div.columns", { id: "histograms" }, histograms(selection, selection.chosen));
}
