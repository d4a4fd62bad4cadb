// The page of a trace, or of two that are compared.
import { compareView } from "./compare.js";
import { controlsView } from "./controls.js";
import { baseName } from "./data.js";
import { detailsPanel } from "./details.js";
import { emptyView, h } from "./dom.js";
import { findingsView } from "./findings.js";
import { flameView } from "./flame.js";
import {
  formatAmount,
  formatCount,
  formatSeconds,
  formatShare,
  formatWithError,
} from "./format.js";
import { viewTabs } from "./frame.js";
import { histogramsView } from "./histograms.js";
import { retainersView } from "./retainers.js";
import { MEASURES, countsIn, measureTitle, select, sumOf, usualMeasures } from "./selection.js";
import { sourceView } from "./source.js";
import { link } from "./state.js";
import { tableView } from "./table.js";
import { timelineView } from "./timeline.js";

/** @typedef {import("./data.js").Overview} Overview */
/** @typedef {import("./data.js").PageData} PageData */
/** @typedef {import("./data.js").Run} Run */
/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./state.js").State} State */

/** @type {Record<string, [string, (selection: Selection, state: State, page: PageData) => HTMLElement]>} */
const VIEWS = {
  findings: ["Findings", findingsView],
  table: ["Table", tableView],
  flame: ["Flame graph", flameView],
  source: ["Source", sourceView],
  retainers: ["Retainers", retainersView],
  histograms: ["Sizes and lifetimes", histogramsView],
  compare: ["Compare", compareView],
};

const SHORTCUTS =
  "Keys: 1 to 7 choose a view, / searches, f shows the filters, t changes the theme, Esc closes the panel. Arrows move in the timeline and the flame graph.";

/** @param {Overview} overview @param {string} measure */
function wholeTotal(overview, measure) {
  const [value, error] = {
    allocated: [overview.allocated_bytes, overview.allocated_error_bytes],
    promoted: [overview.promoted_bytes, overview.promoted_error_bytes],
    peak: [overview.peak_live_bytes, overview.peak_live_error_bytes],
    end: [overview.live_at_end_bytes, overview.live_at_end_error_bytes],
  }[measure] ?? [0, 0];
  return { value, variance: (error / 2) ** 2 };
}

/** @param {Selection} selection @param {string} name @param {Run} [base] */
function tileRemark({ run, isNarrowed }, name, base) {
  const { overview } = run;
  const whole = formatAmount(wholeTotal(overview, name));
  if (isNarrowed) return `of ${whole} in all`;
  if (base) return `was ${formatAmount(wholeTotal(base.overview, name))}`;
  const isBlurred = name === "peak" || (name === "end" && overview.live_at_end_includes_garbage);
  if (isBlurred && overview.peak_includes_garbage) return "with garbage";
  const garbage = overview.garbage_at_peak_bytes ?? 0;
  if (name !== "peak" || garbage <= overview.peak_live_bytes / 20) return "";
  const variance = ((overview.garbage_at_peak_error_bytes ?? 0) / 2) ** 2;
  return `+ ${formatAmount({ value: garbage, variance })} garbage`;
}

/** They follow the filters and the range. @param {Selection} selection @param {Run} [base] */
function totalTiles(selection, base) {
  const { run, inRange, isNarrowed, inBytes, measure } = selection;
  return usualMeasures(run).map((name) => {
    const amount = isNarrowed
      ? sumOf(inBytes, inRange.filter(countsIn(run, name)))
      : wholeTotal(run.overview, name);
    return link(
      name === measure ? ".tile.current" : ".tile",
      { measure: name, at: "" },
      h("span.faint", {}, measureTitle(run, name)),
      h(
        "strong",
        {
          title: formatWithError(amount),
          "data-total": name,
          "data-value": Math.round(amount.value),
        },
        formatAmount(amount),
      ),
      h("span.faint.remark", {}, tileRemark(selection, name, base)),
    );
  });
}

/** What changes the meaning of the figures comes before them. @param {PageData} page */
function notices({ run, diff }) {
  const { overview, count, depthLimit, caveats } = run;
  const texts = [
    overview.selection && `This page has only part of the run: ${overview.selection}.`,
    ...(diff ? diff.notes : caveats),
    overview.thinned &&
      `This long trace was thinned to ${formatCount(count)} weighted samples. Small parts are less precise than in the text report.`,
    depthLimit > 0 &&
      `The stacks were too varied to keep whole, so each has only its innermost ${depthLimit} calls.`,
  ];
  return texts.map((text) => text && h("p.notice", {}, text));
}

/** @param {Run} run */
function footnotes({ overview, caveats }) {
  const { collector, notes } = overview;
  const cost =
    collector &&
    `The collector took ${formatShare(collector.share, 1)} of the CPU time, and paused for ${formatSeconds(collector.longest_pause_s)} at most.`;
  const texts = [...notes.slice(caveats.length), cost, "± is the 95% sampling error.", SHORTCUTS];
  return h(
    "footer.faint",
    {},
    texts.map((text) => text && h("p", {}, text)),
  );
}

/** @param {PageData} page @param {Selection} selection @param {State} state */
function viewCard(page, selection, state) {
  const { run, base } = page;
  const view = Object.hasOwn(VIEWS, state.view) ? state.view : base ? "compare" : "findings";
  const count = run.overview.findings.length;
  const tabs = viewTabs(
    Object.entries(VIEWS).map(([name, [title]]) => [
      name,
      [title, name === "findings" && count > 0 && h("span.count", {}, String(count))],
    ]),
    view,
  );
  const content = selection.isKnown
    ? VIEWS[view][1](selection, state, page)
    : emptyView(
        "Reads were not tracked",
        "Build the program with “cria build --track-access”, and trace it again.",
      );
  return h("section.card", {}, tabs, content);
}

/** @param {PageData} page @param {State} state */
function profileBody(page, state) {
  const { run, base, diff } = page;
  const { headline, notes, metric } = run.overview;
  if (run.count === 0 && !base)
    return h("main", {}, notices(page), emptyView(headline, notes.join(" ")));
  const measure = Object.hasOwn(MEASURES, state.measure) ? state.measure : (diff?.metric ?? metric);
  const selection = select(run, state, measure);
  const news = diff ? (diff.metrics[measure] ?? diff.metrics[diff.metric]).headline : headline;
  return [
    h(
      "main",
      {},
      h(
        "section.summary",
        {},
        h("p.headline", {}, news),
        h("div.tiles", {}, totalTiles(selection, base)),
      ),
      notices(page),
      run.count > 0 && timelineView(selection, state),
      controlsView(selection, state),
      viewCard(page, selection, state),
      footnotes(run),
    ),
    detailsPanel(selection, state),
  ];
}

/** @param {PageData} page @returns {import("./frame.js").Page} */
export function profilePage(page) {
  const { processes, samples, sampling_rate: rate, duration_s: seconds } = page.run.overview;
  const [first] = processes;
  return {
    title: baseName(first.executable) || "a program",
    tooltip: first.command,
    facts: [
      formatSeconds(seconds),
      `${formatCount(samples)} samples at ${rate ? `${rate < 0.1 ? rate.toExponential() : rate} a word` : "several rates"}`,
      processes.length > 1 ? `${processes.length} traces` : baseName(first.trace),
    ],
    views: Object.keys(VIEWS),
    body: (state) => profileBody(page, state),
  };
}
