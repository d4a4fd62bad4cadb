// The sortable table, by site or by a coarser grouping.
import { functionOf, positionOf, processLabel, stepOf, workerOf } from "./data.js";
import { emptyView, h } from "./dom.js";
import { searchBox } from "./flame.js";
import { formatAmount, formatShare, formatWithError, percentage } from "./format.js";
import {
  addUp,
  countsIn,
  describe,
  matcher,
  measureTitle,
  remember,
  tally,
  usualMeasures,
  workerLabels,
} from "./selection.js";
import { choice, go, link, openSite } from "./state.js";
import { swatch } from "./timeline.js";

/** @typedef {import("./format.js").Estimate} Estimate */
/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./state.js").State} State */

/**
 * @typedef {object} Grouping
 * @property {string} title
 * @property {boolean} [isTrivial] It has one group, so it is not offered.
 * @property {(i: number) => number} keyOf Negative for a sample that is in no group.
 * @property {string} [rest] The label of those.
 * @property {(key: number) => string} label
 * @property {(key: number) => Partial<State>} target Where a click on the row leads.
 */

/** @typedef {{key: number, label: string, amounts: Record<string, Estimate>}} Row */

const ROWS_AT_FIRST = 50;
const NOTHING = { value: 0, variance: 0 };

/** @type {Record<string, string>} */
export const FINDING_TITLES = {
  growing: "Growing",
  churn: "Churn",
  peak: "Sets the peak",
  never_read: "Never read",
  oversized: "Oversized",
  kept_past_last_use: "Kept past last use",
};

/** @param {string} kind */
export const findingBadge = (kind) => h(`span.badge.${kind}`, {}, FINDING_TITLES[kind]);

/** @param {import("./data.js").Run} run @param {"domain" | "thread"} kind @param {string} title @returns {Grouping} */
function workerGrouping(run, kind, title) {
  const labels = workerLabels(run, kind);
  const keys = new Map(labels.map((label, key) => [label, key]));
  return {
    title,
    isTrivial: labels.length < 2,
    keyOf: (i) => keys.get(workerOf(run, kind, i)) ?? -1,
    label: (key) => labels[key],
    target: (key) => ({ [kind]: labels[key], group: "" }),
  };
}

/** @param {Selection} selection @returns {Record<string, Grouping>} */
function groupingsOf({ run, siteOf }) {
  const { frames, samples, texts } = run;
  const text = (/** @type {number} */ key) => texts[key];
  return {
    "": {
      title: "Site",
      keyOf: (i) => siteOf[i],
      label: (frame) => `${positionOf(run, frame)} ${functionOf(run, frame)}`,
      target: openSite,
    },
    function: {
      title: "Function",
      keyOf: (i) => frames.name[siteOf[i]],
      label: text,
      target: (key) => ({ function: texts[key], site: "" }),
    },
    file: {
      title: "File",
      keyOf: (i) => frames.file[siteOf[i]],
      label: text,
      target: (key) => ({ view: "source", file: texts[key] }),
    },
    type: {
      title: "Type",
      rest: "no type is known",
      keyOf: (i) => samples.type[i],
      label: text,
      target: (key) => ({ type: texts[key], group: "" }),
    },
    root: {
      title: "Held by",
      rest: "no walk of the heap saw it",
      keyOf: (i) => run.root[samples.retainer[i]] ?? -1,
      label: (root) => stepOf(run, root),
      target: (root) => ({ root: stepOf(run, root), group: "" }),
    },
    process: {
      title: "Process",
      isTrivial: run.heaps.length < 2,
      keyOf: (i) => samples.process[i],
      label: (process) => processLabel(run, process),
      target: (process) => ({ process: String(process), group: "" }),
    },
    domain: workerGrouping(run, "domain", "Domain"),
    thread: workerGrouping(run, "thread", "Thread"),
  };
}

/** The measure comes first. @param {Selection} selection */
const measureColumns = ({ measure, run }) => [
  measure,
  ...usualMeasures(run).filter((name) => name !== measure),
];

/** @param {Selection} selection @param {Grouping} grouping @returns {Row[]} */
function tableRows(selection, { keyOf, label, rest = "" }) {
  const { run, inRange, chosen, measure } = selection;
  /** @type {Map<number, Row>} */
  const rows = new Map();
  for (const name of measureColumns(selection)) {
    const samples = name === measure ? chosen : inRange.filter(countsIn(run, name));
    for (const amount of tally(selection, (i) => keyOf(i) + 1, samples)) {
      const key = amount.key - 1;
      const row = rows.get(key) ?? { key, label: key < 0 ? rest : label(key), amounts: {} };
      row.amounts[name] = amount;
      rows.set(key, row);
    }
  }
  return [...rows.values()];
}

/** "name" or a measure; a minus reverses the usual order. @param {Row[]} rows @param {string} sort */
function sortedRows(rows, sort) {
  const column = sort.replace(/^-/, "");
  const sign = sort.startsWith("-") ? -1 : 1;
  const names = new Intl.Collator("en", { numeric: true });
  /** @param {Row} row */
  const size = (row) => row.amounts[column]?.value ?? 0;
  return [...rows].sort(
    (a, b) => sign * (column === "name" ? names.compare(a.label, b.label) : size(b) - size(a)),
  );
}

/** @param {string} title @param {string} column @param {string} [sort] None if it is fixed. */
function sortHeading(title, column, sort, isOther = false) {
  const tag = column === "name" ? "th" : isOther ? "th.number.other" : "th.number";
  if (!sort) return h(tag, {}, title);
  const isOn = sort.replace(/^-/, "") === column;
  const rises = sort.startsWith("-") !== (column === "name");
  const onclick = () => go({ sort: sort === column ? `-${column}` : column });
  return h(
    tag,
    { "aria-sort": isOn && (rises ? "ascending" : "descending") },
    h("button", { onclick, "data-key": `sort ${column}` }, title),
  );
}

/** A figure over a bar as long as its share. @param {string} text @param {number} share */
export const barCell = (text, share) =>
  h("td.number.measured", { style: `--share: ${percentage(share || 0)}` }, text);

/** @param {Selection} selection @param {number[]} frames @returns {Map<number, Int32Array>} */
function samplesBySite({ inRange, siteOf }, frames) {
  /** @type {Map<number, number[]>} */
  const lists = new Map(frames.map((frame) => [frame, []]));
  for (const i of inRange) lists.get(siteOf[i])?.push(i);
  return new Map(Array.from(lists, ([frame, list]) => [frame, new Int32Array(list)]));
}

/** Type, holder and findings, for each of the sites. @param {Selection} selection @param {State} state @param {number[]} frames */
function answerColumns(selection, state, frames) {
  const { run } = selection;
  const samples = () =>
    remember(selection, "samples", frames, () => samplesBySite(selection, frames));
  const answers = frames.map((frame) =>
    describe(selection, state, frame, () => samples().get(frame) ?? new Int32Array()),
  );
  const columns = {
    Type: answers.map(({ type }) => type && h("code.type", { title: type }, type)),
    "Held by": answers.map(
      ({ retainer }) =>
        retainer >= 0 &&
        h(
          "code.holder",
          { title: stepOf(run, run.root[retainer]) },
          stepOf(run, run.root[retainer]),
        ),
    ),
    Findings: frames.map((frame) => {
      const findings = run.answers.get(frame)?.findings ?? [];
      return findings.length > 0 && h("span", {}, findings.map(findingBadge));
    }),
  };
  return Object.entries(columns).filter(([, cells]) => cells.some(Boolean));
}

/** @param {Selection} selection @param {Row} row @param {boolean} isSite */
function rowName(selection, { key, label }, isSite) {
  const { run } = selection;
  if (!isSite) return [h("code", {}, label)];
  return [
    swatch(selection, key),
    h("code", {}, positionOf(run, key)),
    h("span.faint", {}, functionOf(run, key)),
  ];
}

/** @param {Selection} selection @param {State} state @param {number} limit @param {boolean} sorts */
export function amountsTable(selection, state, limit, sorts) {
  const { run, total, unit, measure } = selection;
  const groupings = groupingsOf(selection);
  const grouping = Object.hasOwn(groupings, state.group) ? groupings[state.group] : groupings[""];
  const isSite = grouping === groupings[""];
  const sort = state.sort || measure;
  const isMatch = matcher(state.search, "i");
  const all = remember(selection, "rows", state.group, () => tableRows(selection, grouping));
  const matching = sortedRows(
    all.filter(({ label }) => isMatch(label)),
    sort,
  );
  const rows = matching.slice(0, limit);
  if (rows.length === 0)
    return emptyView("No rows", "No sample passes the filters and the search.");
  const [, ...others] = measureColumns(selection);
  const keys = rows.map(({ key }) => key);
  const answers = isSite ? answerColumns(selection, state, keys) : [];
  const body = rows.map((row, index) => {
    const amount = row.amounts[measure] ?? NOTHING;
    return h(
      isSite && String(row.key) === state.site ? "tr.current" : "tr",
      { "data-value": Math.round(amount.value) },
      h(
        "td.name",
        { title: row.label },
        row.key < 0
          ? h("span.faint.rest", {}, row.label)
          : link(".entry", grouping.target(row.key), rowName(selection, row, isSite)),
      ),
      barCell(amount.value ? formatWithError(amount, unit) : "–", amount.value / total.value),
      h("td.number.faint", {}, formatShare(amount.value, total.value)),
      others.map((name) =>
        h("td.number.other", {}, row.amounts[name] ? formatAmount(row.amounts[name], unit) : "–"),
      ),
      answers.map(([, cells]) => h("td.clipped", {}, cells[index])),
    );
  });
  const more = matching.slice(limit).map(({ amounts }) => amounts[measure] ?? NOTHING);
  const order = sorts ? sort : undefined;
  return h(
    "div.scroll",
    {},
    h(
      "table",
      { id: "amounts" },
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          sortHeading(grouping.title, "name", order),
          sortHeading(measureTitle(run, measure), measure, order),
          h("th.number", {}, "Share"),
          others.map((name) => sortHeading(measureTitle(run, name), name, order, true)),
          answers.map(([title]) => h("th", {}, title)),
        ),
      ),
      h("tbody", {}, body),
    ),
    more.length > 0 &&
      link(
        ".more",
        {
          view: "table",
          group: state.group,
          sort: state.sort,
          rows: String(Math.max(limit * 4, ROWS_AT_FIRST)),
        },
        `Show more: ${formatAmount(addUp(more), unit)} in ${more.length} other rows`,
      ),
  );
}

/** @param {Selection} selection @param {State} state */
export function tableView(selection, state) {
  const { run } = selection;
  const offered = Object.entries(groupingsOf(selection)).filter(([, { isTrivial }]) => !isTrivial);
  const labels = Object.fromEntries(offered.map(([key, { title }]) => [key, title]));
  const lacksTypes = state.group === "type" && run.samples.type.every((type) => type < 0);
  const lacksRoots = state.group === "root" && run.root.length === 0;
  return h(
    "div",
    {},
    h(
      "div.bar",
      {},
      h("span.faint", {}, "By"),
      choice("group", state.group, labels, { rows: "" }),
      searchBox(state, "Search rows"),
    ),
    lacksTypes || lacksRoots
      ? onlyFromCria(lacksTypes ? "types" : "holders")
      : amountsTable(selection, state, +state.rows || ROWS_AT_FIRST, true),
  );
}

/** @param {string} what */
export const onlyFromCria = (what) =>
  emptyView(
    `This trace has no ${what}`,
    "They are recorded for OCaml programs that Cria built. Run “cria profile SOURCE…”, or set MEMTRACE for such a program and let it exit normally.",
  );
