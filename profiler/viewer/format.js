// Numbers as people should read them. The rules are those of the text report, and
// testsuite/viewer/words.txt holds both to them.

/** @typedef {{value: number, variance: number}} Estimate */

const BYTE_UNITS = ["B", "kB", "MB", "GB", "TB", "PB"];
const COUNT_UNITS = ["", "k", "M", "G", "T", "P"];

/** @param {number} number */
const decadeOf = (number) => 10 ** Math.floor(Math.log10(number) + 1e-9);

/** Half the width of the 95% interval. @param {Estimate} estimate */
export const errorOf = ({ variance }) => 2 * Math.sqrt(Math.max(variance, 0));

/**
 * Drops the digits that the error does not support.
 * @param {number} value @param {number} error @param {string[]} units @param {boolean} showsError
 */
function roundedText(value, error, units, showsError) {
  const size = Math.max(Math.abs(value), error, 1);
  const step = Math.max(decadeOf(Math.max(error / 2, 1)), decadeOf(size) / 100, 1);
  const shown = Math.round(size / step) * step;
  const power = Math.min(Math.floor(Math.log10(shown) / 3 + 1e-9), units.length - 1);
  const decimals = Math.max(Math.round(Math.log10(1000 ** power / step)), 0);
  /** @param {number} steps */
  const digits = (steps) => ((steps * step) / 1000 ** power).toFixed(decimals);
  const margin = showsError && error > 0 ? ` ± ${digits(Math.round(error / step) || 1)}` : "";
  return `${digits(Math.round(value / step))}${margin} ${units[power]}`.trim();
}

/** @param {Estimate} estimate @param {string} [unit] "blocks", or else bytes */
export function formatAmount(estimate, unit) {
  const error = Math.min(errorOf(estimate), Math.abs(estimate.value));
  return roundedText(estimate.value, error, unit === "blocks" ? COUNT_UNITS : BYTE_UNITS, false);
}

/** @param {Estimate} estimate @param {string} [unit] */
export function formatWithError(estimate, unit) {
  const units = unit === "blocks" ? COUNT_UNITS : BYTE_UNITS;
  return roundedText(estimate.value, errorOf(estimate), units, true);
}

/** A size that is no estimate, without needless zeros. @param {number} bytes */
export const formatSize = (bytes) =>
  roundedText(bytes, 0, BYTE_UNITS, false).replace(/\.0+ |(\.\d)0 /, "$1 ");

/** A length of time, as the text report has it. @param {number} seconds */
export function formatSeconds(seconds) {
  if (seconds < 0.0995) return `${(seconds * 1000).toFixed(seconds < 0.001 ? 1 : 0)} ms`;
  if (seconds < 600) return `${seconds.toFixed(seconds < 0.995 ? 2 : seconds < 99.5 ? 1 : 0)} s`;
  return seconds < 36000 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/** A point on an axis, which needs three digits at any scale. @param {number} microseconds */
export function formatTime(microseconds) {
  /** @type {[number, string]} */
  const [scale, unit] =
    microseconds < 1e3 ? [1, "µs"] : microseconds < 1e6 ? [1e3, "ms"] : [1e6, "s"];
  const value = microseconds / scale;
  return `${value < 1000 ? Number(value.toPrecision(3)) : Math.round(value)} ${unit}`;
}

/** @param {number} part @param {number} whole */
export function formatShare(part, whole) {
  const percent = whole > 0 ? (100 * part) / whole : 0;
  return percent > 0 && percent < 0.5 ? "<1%" : `${Math.round(percent)}%`;
}

/** @param {number} count */
export const formatCount = (count) => Math.round(count).toLocaleString("en");

/** For CSS and SVG. @param {number} fraction */
export const percentage = (fraction) => `${(100 * fraction).toFixed(3)}%`;

/** About `count` round numbers. @param {number} low @param {number} high @param {number} count */
export function ticksBetween(low, high, count) {
  const rough = Math.max((high - low) / count, 1);
  const step = decadeOf(rough) * ([1, 2, 5].find((n) => n * decadeOf(rough) >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) + 1 - first }, (_, i) => (first + i) * step);
}
