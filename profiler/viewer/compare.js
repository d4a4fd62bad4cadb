// Two runs: the sites that changed, and flame graphs side by side, coloured by their difference.
import { baseName } from "./data.js";
import { emptyView, h } from "./dom.js";
import { flameControls, flameGraph } from "./flame.js";
import { formatSize, formatWithError } from "./format.js";
import { measureTitle, select } from "./selection.js";
import { link } from "./state.js";

/** @typedef {import("./data.js").PageData} PageData */
/** @typedef {import("./data.js").SiteChange} SiteChange */
/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./state.js").State} State */

const MOST_CHANGES = 20;

/** @param {SiteChange} site */
function changeRow(site) {
  const change = formatWithError({
    value: site.change_bytes,
    variance: (site.error_bytes / 2) ** 2,
  });
  const moved = site.line && site.old_line && site.line !== site.old_line;
  const tone = !site.significant ? "faint" : site.change_bytes > 0 ? "worse" : "better";
  return h(
    site.significant ? "tr" : "tr.faint",
    { "data-value": site.change_bytes },
    h(
      "td.name",
      {},
      h(
        "span.entry",
        {},
        h("code", {}, `${baseName(site.file)}:${site.line ?? site.old_line}`),
        h("span.faint", {}, site.name + (moved ? ` (was line ${site.old_line})` : "")),
      ),
    ),
    h("td.number", {}, formatSize(site.old_bytes)),
    h("td.number", {}, formatSize(site.new_bytes)),
    h(`td.number.${tone}`, {}, (site.change_bytes > 0 ? "+" : "") + change),
    h("td", {}, site.significant ? "" : "within the noise"),
  );
}

/** Noise is listed only on request. @param {SiteChange[]} sites Real changes first. @param {State} state */
function changesTable(sites, state) {
  const real = sites.filter(({ significant }) => significant).length;
  const shown = sites.slice(0, +state.rows || Math.min(real, MOST_CHANGES));
  const rest = sites.length - shown.length;
  const what = shown.length < real ? "smaller" : "within the noise";
  const titles = ["Old", "New", "Change"].map((title) => h("th.number", {}, title));
  return [
    real === 0 && h("p", {}, "No site changed beyond the sampling noise."),
    shown.length > 0 &&
      h(
        "table",
        { id: "changes" },
        h("thead", {}, h("tr", {}, h("th", {}, "Site"), titles, h("th"))),
        h("tbody", {}, shown.map(changeRow)),
      ),
    rest > 0 &&
      link(
        ".more",
        { rows: String(shown.length + 5 * MOST_CHANGES) },
        `Show ${rest} more, ${what}`,
      ),
  ];
}

/** @param {Selection} selection @param {State} state @param {PageData} page */
export function compareView(selection, state, { base, diff }) {
  if (!base || !diff)
    return emptyView(
      "There is one run in this page",
      "To compare two, run “cria view --compare OLD NEW”.",
    );
  const older = select(base, state, selection.measure);
  /** @param {string} label @param {Selection} own @param {Selection} other */
  const side = (label, own, other) =>
    h(
      "section",
      {},
      h(
        "h3.wrapped",
        {},
        `${label}: ${baseName(own.run.overview.processes[0].trace)}, ${formatWithError(own.total, own.unit)}`,
      ),
      flameGraph(own, state, { other, isNewer: own === selection, deviations: diff.deviations }),
    );
  const key = { "grew-much": "grew", same: "within the noise", "shrank-much": "shrank" };
  const changes = diff.metrics[selection.measure];
  const title = measureTitle(selection.run, selection.measure);
  return h(
    "div",
    {},
    changes && [
      h("h3", {}, `${title}, by site, in bytes over the whole of each run`),
      ...changesTable(changes.user_sites, state),
    ],
    h(
      "div.bar.apart",
      {},
      flameControls(selection, state),
      h("span.push"),
      Object.entries(key).map(([tone, label]) => h("span.entry", {}, h(`i.swatch.${tone}`), label)),
    ),
    h("div.columns", {}, side("Old", older, selection), side("New", selection, older)),
  );
}
