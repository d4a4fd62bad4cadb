// The page as a whole. It is a function of the URL: every change rebuilds it, and the costly parts
// are remembered.
import { compareView } from "./compare.js";
import { controlsView } from "./controls.js";
import { baseName, loadData } from "./data.js";
import { detailsPanel } from "./details.js";
import { emptyView, h } from "./dom.js";
import { findingsView } from "./findings.js";
import { flameView } from "./flame.js";
import { formatAmount, formatCount, formatTime, formatWithError } from "./format.js";
import { histogramsView } from "./histograms.js";
import { retainersView } from "./retainers.js";
import { MEASURES, select } from "./selection.js";
import { sourceView } from "./source.js";
import { go, link, readState } from "./state.js";
import { tableView } from "./table.js";
import { timelineView } from "./timeline.js";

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

/** @param {State} state */
function toggleTheme({ theme }) {
  const isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  go({ theme: isDark ? "light" : "dark" }, true);
}

/** @param {Run} run */
const programName = ({ overview }) => baseName(overview.processes[0].executable) || "a program";

/** @param {Run} run @param {State} state */
function pageHeader(run, state) {
  const { processes, samples, sampling_rate: rate } = run.overview;
  const facts = [
    formatTime(run.duration),
    `${formatCount(samples)} samples at ${rate ? `${rate < 0.1 ? rate.toExponential() : rate} a word` : "several rates"}`,
    processes.length > 1 ? `${processes.length} traces` : baseName(processes[0].trace),
  ];
  return h(
    "header",
    {},
    h("span.brand", {}, "Cria"),
    h("h1", { title: processes[0].command }, programName(run)),
    h("span.faint", {}, facts.join("  ·  ")),
    h("button.push", { "data-key": "theme", onclick: () => toggleTheme(state) }, "Light / dark"),
  );
}

/** @param {Run} run @param {string} measure */
function totalTiles({ overview, native }, measure) {
  const totals = {
    allocated: [overview.allocated_bytes, overview.allocated_error_bytes],
    ...(native ? {} : { promoted: [overview.promoted_bytes, overview.promoted_error_bytes] }),
    peak: [overview.peak_live_bytes, overview.peak_live_error_bytes],
    end: [overview.live_at_end_bytes, overview.live_at_end_error_bytes],
  };
  return Object.entries(totals).map(([name, [value, error]]) => {
    const amount = { value, variance: (error / 2) ** 2 };
    const hasGarbage =
      name === "end" ? overview.live_at_end_includes_garbage : name === "peak" && !native;
    const title =
      formatWithError(amount) +
      (hasGarbage ? "; this may include garbage that the collector had not found" : "");
    return link(
      name === measure ? ".tile.current" : ".tile",
      { measure: name, at: "" },
      h("span.faint", {}, MEASURES[name]),
      h("strong", { title, "data-total": name, "data-value": value }, formatAmount(amount)),
    );
  });
}

/** What changes the meaning of the figures comes before them. @param {Run} run */
function notices({ overview, count, depthLimit }) {
  const texts = [
    overview.truncated && overview.notes[0],
    overview.thinned &&
      `This long trace was thinned to ${formatCount(count)} weighted samples. The totals are exact; small parts are less precise.`,
    depthLimit > 0 &&
      `The stacks were too varied to keep whole, so each has only its innermost ${depthLimit} calls.`,
  ];
  return texts.map((text) => text && h("p.notice", {}, text));
}

/** @param {PageData} page @param {State} state */
function pageBody(page, state) {
  const { run } = page;
  if (run.count === 0)
    return [h("main", {}, emptyView("This trace has no samples", run.overview.notes.join(" ")))];
  const view = Object.hasOwn(VIEWS, state.view) ? state.view : page.base ? "compare" : "findings";
  const measure = Object.hasOwn(MEASURES, state.measure) ? state.measure : run.overview.metric;
  const selection = select(run, state, measure);
  const tabs = Object.entries(VIEWS).map(([name, [title]]) => {
    const count = name === "findings" ? run.overview.findings.length : 0;
    const tab = link(
      ".tab",
      { view: name, search: "" },
      title,
      count > 0 && h("span.count", {}, String(count)),
    );
    if (name === view) tab.setAttribute("aria-current", "page");
    return tab;
  });
  const content =
    measure === "unread" && !run.access
      ? emptyView(
          "Reads were not tracked",
          "Build the program with “cria build --track-access”, and trace it again.",
        )
      : VIEWS[view][1](selection, state, page);
  return [
    h(
      "main",
      {},
      h(
        "section.summary",
        {},
        h("p.headline", {}, run.overview.headline),
        totalTiles(run, measure),
      ),
      notices(run),
      timelineView(selection, state),
      controlsView(selection, state),
      h("section.card", {}, h("nav.tabs", { "aria-label": "Views" }, tabs), content),
      h(
        "footer.faint",
        {},
        [...run.overview.notes, "± is the 95% sampling error.", SHORTCUTS].map((note) =>
          h("p", {}, note),
        ),
      ),
    ),
    detailsPanel(selection, state),
  ];
}

/** Rebuilds the page, and gives the focus back to what had it. @param {HTMLElement} app @param {PageData} page */
function render(app, page) {
  const state = readState();
  const focused = document.activeElement;
  const key = focused?.getAttribute("data-key");
  const caret = focused instanceof HTMLInputElement ? focused.selectionStart : null;
  const [subject, scroll] = [
    `${state.site} ${state.function}`,
    document.getElementById("details")?.scrollTop,
  ];
  document.documentElement.dataset.theme = state.theme;
  app.replaceChildren(pageHeader(page.run, state), h("div.workspace", {}, pageBody(page, state)));

  const panel = document.getElementById("details");
  const isNewPanel = panel && subject !== app.dataset.subject;
  app.dataset.subject = subject;
  if (panel && !isNewPanel) panel.scrollTop = scroll ?? 0;
  const heir = isNewPanel ? panel : key && app.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  if (heir instanceof HTMLInputElement && caret !== null) heir.setSelectionRange(caret, caret);
}

/** @param {KeyboardEvent} event */
function onShortcut(event) {
  const state = readState();
  const isTyping =
    event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const view = Object.keys(VIEWS)[Number(event.key) - 1];
  if (view) go({ view, search: "" });
  else if (event.key === "Escape")
    go(state.site || state.function ? { site: "", function: "" } : { zoom: "" });
  else if (event.key === "f") go({ filters: state.filters ? "" : "open" }, true);
  else if (event.key === "t") toggleTheme(state);
  else if (event.key === "/") {
    if (!document.getElementById("search")) go({ view: "table" });
    document.getElementById("search")?.focus();
    event.preventDefault();
  }
}

function start() {
  const page = loadData();
  const app = document.body.appendChild(h("div", { id: "app" }));
  document.title = `${programName(page.run)} · Cria memory profile`;
  addEventListener("popstate", () => render(app, page));
  addEventListener("keydown", onShortcut);
  render(app, page);
}

start();
