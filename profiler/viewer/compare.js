// Two runs side by side, as flame graphs coloured by their difference, and the sites that changed.
import { baseName } from "./data.js";
import { emptyView, h } from "./dom.js";
import { flameControls, flameGraph } from "./flame.js";
import { formatSize, formatWithError, shortFunction } from "./format.js";
import { MEASURES, select } from "./selection.js";

/** @typedef {import("./data.js").PageData} PageData */
/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./state.js").State} State */

const MOST_CHANGES = 20;

/** @param {import("./data.js").SiteChange} site */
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
        h(
          "span.faint",
          {},
          shortFunction(site.function) + (moved ? ` (was line ${site.old_line})` : ""),
        ),
      ),
    ),
    h("td.number", {}, formatSize(site.old_bytes)),
    h("td.number", {}, formatSize(site.new_bytes)),
    h(`td.number.${tone}`, {}, (site.change_bytes > 0 ? "+" : "") + change),
    h("td", {}, site.significant ? "" : "within the noise"),
  );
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
      flameGraph(own, state, { other, isNewer: own === selection }),
    );
  const key = { "grew-much": "grew", same: "within the sampling error", "shrank-much": "shrank" };
  const sites = diff[selection.measure]?.user_sites.slice(0, MOST_CHANGES) ?? [];
  return h(
    "div",
    {},
    h(
      "div.bar",
      {},
      flameControls(selection, state),
      h("span.push"),
      Object.entries(key).map(([tone, label]) => h("span.entry", {}, h(`i.swatch.${tone}`), label)),
    ),
    h("div.columns", {}, side("Old", older, selection), side("New", selection, older)),
    sites.length > 0 && [
      h("h3", {}, `${MEASURES[selection.measure]}, by site, over the whole of each run`),
      h(
        "table",
        { id: "changes" },
        h(
          "thead",
          {},
          h(
            "tr",
            {},
            h("th", {}, "Site"),
            ["Old", "New", "Change"].map((title) => h("th.number", {}, title)),
            h("th"),
          ),
        ),
        h("tbody", {}, sites.map(changeRow)),
      ),
    ],
  );
}
