// The bar that every view obeys: the measure, the filters, and a chip for each one in force.
import { Flag, processLabel } from "./data.js";
import { h } from "./dom.js";
import { formatSize, formatTime, formatWithError } from "./format.js";
import { FATES, HEAPS, MEASURES, measureTitle, remember, workerLabels } from "./selection.js";
import {
  FILTER_KEYS,
  choice,
  go,
  goAfterClick,
  itemsOf,
  link,
  readState,
  withItem,
} from "./state.js";

/** @typedef {import("./data.js").Run} Run */
/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./state.js").State} State */

/** @param {string} seconds */
const secondsText = (seconds) => formatTime(+seconds * 1e6);

/** A pattern for exactly one name is shown as that name. @param {string} pattern */
const plainly = (pattern) =>
  /^\^(\\.|[^\\|*+?[(])*\$$/.test(pattern) ? pattern.slice(1, -1).replace(/\\(.)/g, "$1") : pattern;

/** @param {Run} run @param {State} state @returns {Record<(typeof FILTER_KEYS)[number], (item: string) => string>} */
const chipLabels = (run, state) => ({
  focus: (pattern) => `through ${plainly(pattern)}`,
  ignore: (pattern) => `not through ${plainly(pattern)}`,
  hide: (pattern) => `blaming the callers of ${plainly(pattern)}`,
  type: () => `type ${state.type}`,
  root: () => `held by ${state.root}`,
  heap: (heap) => placesOf(run).find(([name]) => name === heap)?.[1] ?? heap,
  domain: (label) => label,
  thread: (label) => label,
  process: () => `process ${run.overview.processes[+state.process]?.pid}`,
  minSize: () => `${formatSize(+state.minSize)} or more`,
  maxSize: () => `up to ${formatSize(+state.maxSize)}`,
  minLife: () => `lived ${secondsText(state.minLife)} or more`,
  maxLife: () => `lived up to ${secondsText(state.maxLife)}`,
  fate: (fate) => FATES[fate]?.toLowerCase() ?? fate,
});

/** @param {string} label @param {Partial<State>} removal */
const chip = (label, removal) =>
  link(".chip", removal, h("span", {}, label), h("b", { "aria-label": "remove" }, "×"));

/** @param {Selection} selection @param {State} state */
function chips({ run, measure }, state) {
  const labels = chipLabels(run, state);
  const end = state.to ? secondsText(state.to) : "the end";
  return [
    measure === "moment" && chip(`at ${secondsText(state.at)}`, { measure: "", at: "" }),
    (state.from || state.to) &&
      chip(`allocated from ${secondsText(state.from)} to ${end}`, { from: "", to: "" }),
    ...FILTER_KEYS.flatMap((key) =>
      itemsOf(state[key]).map((item, _, all) =>
        chip(labels[key](item), { [key]: all.filter((other) => other !== item).join("\n") }),
      ),
    ),
  ];
}

/** Each pattern joins a list, and becomes a chip. @param {keyof State} key @param {string} label */
function patternInput(key, label) {
  const onchange = (/** @type {any} */ { target }) => {
    if (target.value) goAfterClick({ [key]: withItem(readState()[key], target.value) });
    target.value = "";
  };
  const kind = { type: "text", placeholder: "function or file", spellcheck: "false" };
  return h("label", {}, label, h("input", { ...kind, name: key, onchange }));
}

/** @param {State} state @param {keyof State} key @param {string} label */
function filterInput(state, key, label) {
  const onchange = (/** @type {any} */ event) => goAfterClick({ [key]: event.target.value });
  const kind = { type: "number", min: 0, step: "any" };
  return h("label", {}, label, h("input", { ...kind, name: key, value: state[key], onchange }));
}

/** @param {keyof State} key @param {string} current @param {[string, string][]} options @param {(value: string) => void} choose */
const dropDown = (key, current, options, choose = (value) => go({ [key]: value })) =>
  h(
    "select",
    {
      name: key,
      "data-key": key,
      "aria-label": key,
      onchange: (event) => choose(event.target.value),
    },
    options.map(([value, text]) => h("option", { value, selected: value === current }, text)),
  );

/** @param {State} state @param {keyof State} key @param {string} label @param {[string, string][]} options */
const filterList = (state, key, label, options) =>
  options.length > 1 && h("label", {}, label, dropDown(key, state[key], [["", "Any"], ...options]));

/** @param {string[]} labels @returns {[string, string][]} */
const asOptions = (labels) => labels.map((label) => [label, label]);

/** @param {Run} run @returns {[string, string][]} */
function placesOf({ native, samples }) {
  const hasMappings = samples.flags.some((flags) => flags & Flag.mapping);
  const places = Object.entries(
    native ? { outside: "From malloc", mapping: HEAPS.mapping } : HEAPS,
  );
  return places.filter(([name]) => name !== "mapping" || hasMappings);
}

/** @param {Run} run @param {State} state */
function filterForm(run, state) {
  const types = remember(run, "types", 0, () =>
    [...new Set(run.samples.type)].flatMap((type) => run.texts[type] ?? []).sort(),
  );
  return h(
    "div.filters",
    { id: "filters" },
    patternInput("focus", "Only stacks through"),
    patternInput("ignore", "No stacks through"),
    patternInput("hide", "Blame the callers of"),
    filterList(state, "type", "Type", asOptions(types)),
    filterList(state, "heap", "Where", placesOf(run)),
    filterList(state, "fate", "Fate", Object.entries(FATES)),
    filterList(state, "domain", "Domain", asOptions(workerLabels(run, "domain"))),
    filterList(state, "thread", "Thread", asOptions(workerLabels(run, "thread"))),
    filterList(
      state,
      "process",
      "Process",
      run.heaps.map((_, n) => [`${n}`, processLabel(run, n)]),
    ),
    filterInput(state, "minSize", "Least size, bytes"),
    filterInput(state, "maxSize", "Most size, bytes"),
    filterInput(state, "minLife", "Least lifetime, s"),
    filterInput(state, "maxLife", "Most lifetime, s"),
    filterInput(state, "from", "Allocated from, s"),
    filterInput(state, "to", "Allocated up to, s"),
  );
}

/** @param {Selection} selection @param {State} state */
export function controlsView(selection, state) {
  const { run, measure, unit, total } = selection;
  /** @type {[string, string][]} */
  const measures = Object.keys(MEASURES)
    .filter((name) => !run.native || !["promoted", "unread"].includes(name))
    .map((name) => [name, measureTitle(run, name)]);
  const middle = String(Math.round(run.duration / 2) / 1e6);
  const toggle = () => go({ filters: state.filters ? "" : "open" }, true);
  return h(
    "section.controls",
    {},
    h(
      "div.bar",
      {},
      dropDown("measure", measure, measures, (name) =>
        go({ measure: name, at: name === "moment" ? middle : "" }),
      ),
      h(
        "output",
        { id: "total", "data-value": Math.round(total.value) },
        selection.isKnown ? formatWithError(total, unit) : "unknown",
      ),
      choice("unit", unit === "blocks" ? unit : "", { "": "Bytes", blocks: "Blocks" }),
      chips(selection, state),
      h(
        "button.push",
        { "aria-expanded": String(state.filters !== ""), "data-key": "filters", onclick: toggle },
        "Filters",
      ),
    ),
    state.filters && filterForm(run, state),
  );
}
