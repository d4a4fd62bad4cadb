// The bar that every view obeys: the measure, the filters, and a chip for each one in force.
import { processLabel } from "./data.js";
import { h } from "./dom.js";
import { formatSize, formatTime, formatWithError } from "./format.js";
import { HEAPS, MEASURES, remember } from "./selection.js";
import { FILTER_KEYS, choice, go, link } from "./state.js";

/** @typedef {import("./data.js").Run} Run */
/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./state.js").State} State */

/** @param {string} seconds */
const secondsText = (seconds) => formatTime(+seconds * 1e6);

/** @param {Run} run @param {State} state @returns {Record<(typeof FILTER_KEYS)[number], () => string>} */
const chipLabels = (run, state) => ({
  focus: () => `through ${state.focus}`,
  ignore: () => `not through ${state.ignore}`,
  hide: () => `hiding ${state.hide}`,
  type: () => `type ${state.type}`,
  root: () => `held by ${state.root}`,
  heap: () => HEAPS[state.heap]?.toLowerCase() ?? state.heap,
  thread: () => `thread ${state.thread}`,
  process: () => `process ${run.overview.processes[+state.process]?.pid}`,
  minSize: () => `${formatSize(+state.minSize)} or more`,
  maxSize: () => `up to ${formatSize(+state.maxSize)}`,
  minLife: () => `lived ${secondsText(state.minLife)} or more`,
  maxLife: () => `lived up to ${secondsText(state.maxLife)}`,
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
    ...FILTER_KEYS.map((key) => state[key] && chip(labels[key](), { [key]: "" })),
  ];
}

/** @param {State} state @param {keyof State} key @param {string} label @param {string} [hint] */
function filterInput(state, key, label, hint) {
  const kind = hint
    ? { type: "text", placeholder: hint, spellcheck: "false" }
    : { type: "number", min: 0, step: "any" };
  // The page is rebuilt on a change, which must wait until the focus has moved on.
  const onchange = (/** @type {any} */ event) => setTimeout(go, 0, { [key]: event.target.value });
  return h(
    "label",
    {},
    label,
    h("input", { ...kind, name: key, "data-key": key, value: state[key], onchange }),
  );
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

/** @param {Run} run @param {State} state */
function filterForm(run, state) {
  /** @param {number[]} column */
  const distinct = (column) =>
    remember(column, "distinct", 0, () =>
      [...new Set(column)].filter((n) => n >= 0).sort((a, b) => a - b),
    );
  const types = distinct(run.samples.type)
    .map((type) => run.texts[type])
    .sort();
  return h(
    "div.filters",
    { id: "filters" },
    filterInput(state, "focus", "Only stacks through", "function or file"),
    filterInput(state, "ignore", "No stacks through", "function or file"),
    filterInput(state, "hide", "Blame the callers of", "function or file"),
    filterList(
      state,
      "type",
      "Type",
      types.map((type) => [type, type]),
    ),
    filterList(state, "heap", "Heap", run.native ? [] : Object.entries(HEAPS)),
    filterList(
      state,
      "thread",
      "Thread",
      distinct(run.samples.thread).map((n) => [`${n}`, `${n}`]),
    ),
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
  const measures = Object.entries(MEASURES).filter(
    ([name]) => !run.native || !["promoted", "unread"].includes(name),
  );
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
        formatWithError(total, unit),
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
