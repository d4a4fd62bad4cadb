// The page of a heap census, or of two that are compared. All its figures are exact.
import { RESIDENT_BANDS } from "./curves.js";
import { baseName } from "./data.js";
import { emptyView, h } from "./dom.js";
import { holderMapView, holderTree, holderTreeView } from "./dominators.js";
import { searchBox } from "./flame.js";
import { formatCount, formatShare, formatSize } from "./format.js";
import { viewTabs } from "./frame.js";
import { matcher } from "./selection.js";
import { link } from "./state.js";
import { barCell } from "./table.js";

/** @typedef {import("./state.js").State} State */

/**
 * @typedef {object} Census As in `cria heap --format json`.
 * @property {string} headline
 * @property {string} executable
 * @property {number} pid
 * @property {number} live_bytes
 * @property {number} live_blocks
 * @property {Record<string, number>} memory
 * @property {{name: string, blocks: number, bytes: number}[]} types
 * @property {{path: string[], kind: string, retained_bytes: number, blocks: number}[]} holders
 * @property {{roots: string[], bytes: number}[]} shared
 * @property {{type: string, blocks: number, distinct: number, saving_bytes: number,
 *   estimated: boolean}[]} duplicates
 */

/** @typedef {{before_bytes: number, after_bytes: number, change_bytes: number}} Growth */

/**
 * @typedef {object} CensusChanges As in `cria diff --format json`.
 * @property {string} headline
 * @property {Growth} live
 * @property {(Growth & {path: string[]})[]} holders
 * @property {(Growth & {roots: string[]})[]} shared
 * @property {(Growth & {name: string})[]} types
 */

/** @typedef {{name: string, bytes: number, cells: HTMLElement[]}} CensusRow */

const CENSUS_ROWS = 50;

/** @param {string} text */
const numberCell = (text) => h("td.number", {}, text);

/** @param {string} id @param {string[]} titles @param {CensusRow[]} all @param {State} state */
function censusTable(id, titles, all, state) {
  const isMatch = matcher(state.search, "i");
  const matching = all.filter(({ name }) => isMatch(name));
  const rows = matching.slice(0, +state.rows || CENSUS_ROWS);
  const more = matching.length - rows.length;
  if (rows.length === 0) return h("p.faint", {}, "None.");
  const heads = titles.map((title, column) => h(column ? "th.number" : "th", {}, title));
  const body = rows.map(({ name, bytes, cells }) =>
    h("tr", { "data-value": bytes }, h("td.name.wrapped", {}, h("code", {}, name)), cells),
  );
  return h(
    "div.scroll",
    {},
    h("table", { id }, h("thead", {}, h("tr", {}, heads)), h("tbody", {}, body)),
    more > 0 && link(".more", { rows: String(4 * rows.length) }, `Show more of the other ${more}`),
  );
}

/** @param {Census} census @param {number} bytes */
const shareCells = ({ live_bytes: whole }, bytes) => [
  barCell(formatSize(bytes), bytes / whole),
  h("td.number.faint", {}, formatShare(bytes, whole)),
];

/** @param {State} state @param {string} remark @param {...import("./dom.js").Child} tables */
const searchable = (state, remark, ...tables) =>
  h(
    "div",
    {},
    h("div.bar", {}, searchBox(state, "Search rows"), h("span.faint", {}, remark)),
    ...tables,
  );

/** @param {Census} census @param {State} state */
function typesView(census, state) {
  const rows = census.types.map(({ name, bytes, blocks }) => ({
    name,
    bytes,
    cells: [
      ...shareCells(census, bytes),
      numberCell(formatCount(blocks)),
      numberCell(formatSize(bytes / blocks)),
    ],
  }));
  const titles = ["Type", "Bytes", "Share", "Blocks", "Mean size"];
  const remark = "A type's own blocks, without what they point to.";
  return searchable(state, remark, censusTable("types", titles, rows, state));
}

/** @param {Census} census @param {State} state */
function sharedView(census, state) {
  const rows = census.shared.map(({ roots, bytes }) => ({
    name: roots.join(", "),
    bytes,
    cells: shareCells(census, bytes),
  }));
  const remark = "All of these roots must let go before it is freed.";
  return searchable(state, remark, censusTable("shared", ["Roots", "Bytes", "Share"], rows, state));
}

/** @param {Census} census @param {State} state */
function duplicatesView(census, state) {
  const rows = census.duplicates.map((row) => ({
    name: row.type,
    bytes: row.saving_bytes,
    cells: [
      ...shareCells(census, row.saving_bytes),
      numberCell(formatCount(row.blocks)),
      numberCell((row.estimated ? "about " : "") + formatCount(row.distinct)),
    ],
  }));
  const titles = ["Type", "Saving", "Share", "Blocks", "Distinct"];
  const remark = "What keeping one copy of each equal value would save.";
  return searchable(state, remark, censusTable("duplicates", titles, rows, state));
}

/** @param {string} name @param {Growth} growth @returns {CensusRow} */
function growthRow(name, { before_bytes: before, after_bytes: after, change_bytes: change }) {
  const tone = change > 0 ? "worse" : "better";
  const cells = [before, after].map((bytes) => numberCell(formatSize(bytes)));
  const signed = h(`td.number.${tone}`, {}, (change > 0 ? "+" : "") + formatSize(change));
  return { name, bytes: change, cells: [...cells, signed] };
}

/** @param {CensusChanges | undefined} changes @param {State} state */
function growthView(changes, state) {
  if (!changes)
    return emptyView(
      "There is one census in this page",
      "Save two with “cria heap --format json”, and run “cria view --compare OLD NEW”.",
    );
  const lists = {
    Holder: changes.holders.map((row) => growthRow(row.path.join(" › "), row)),
    "Shared by": changes.shared.map((row) => growthRow(row.roots.join(", "), row)),
    Type: changes.types.map((row) => growthRow(row.name, row)),
  };
  const tables = Object.entries(lists)
    .filter(([, rows]) => rows.length > 0)
    .map(([title, rows]) =>
      censusTable(title.toLowerCase(), [title, "Old", "New", "Change"], rows, state),
    );
  return searchable(state, "What changed, the most first.", h("div.stacked", {}, tables));
}

/** @param {Census} census */
function residentBar({ memory }) {
  const bands = RESIDENT_BANDS.map(({ label, parts }, band) => ({
    label,
    bytes: parts.reduce((sum, part) => sum + (memory[`${part}_bytes`] ?? 0), 0),
    colour: `background: var(--band-part-${band})`,
    detail: parts
      .map((part) => `${part.replace("_", " ")}: ${formatSize(memory[`${part}_bytes`] ?? 0)}`)
      .join(", "),
  })).filter(({ bytes }) => bytes > 0);
  return h(
    "section.card",
    {},
    h("h2", {}, "Where the resident memory goes"),
    h(
      "div.parts",
      {},
      bands.map(({ bytes, colour, detail }) =>
        h("i", { style: `flex: ${bytes} 0 2px; ${colour}`, title: detail }),
      ),
    ),
    h(
      "div.row",
      { id: "legend" },
      bands.map(({ label, bytes, colour, detail }) =>
        h(
          "span.entry",
          { "data-value": bytes, title: detail },
          h("i.swatch", { style: colour }),
          label,
          h("b", {}, formatSize(bytes)),
        ),
      ),
    ),
  );
}

/** @param {Census} census @param {CensusChanges} [changes] */
function censusSummary(census, changes) {
  const tiles = [
    ["Live", formatSize(census.live_bytes), changes && formatSize(changes.live.before_bytes)],
    ["Blocks", formatCount(census.live_blocks)],
    ["Resident", formatSize(census.memory.resident_bytes)],
  ].map(([title, figure, before]) =>
    h(
      "div.tile",
      {},
      h("span.faint", {}, title),
      h("strong", {}, figure),
      h("span.faint.remark", {}, before && `was ${before}`),
    ),
  );
  const { headline } = changes ?? census;
  return h("section.summary", {}, h("p.headline", {}, headline), h("div.tiles", {}, tiles));
}

/** @param {{census: Census, changes?: CensusChanges}} data @returns {import("./frame.js").Page} */
export function censusPage({ census, changes }) {
  const top = holderTree(census);
  /** @type {Record<string, [string, (state: State) => HTMLElement]>} */
  const views = {
    map: ["Map", (state) => holderMapView(top, state)],
    types: ["Types", (state) => typesView(census, state)],
    tree: ["Tree", () => holderTreeView(top)],
    shared: ["Shared", (state) => sharedView(census, state)],
    duplicates: ["Duplicates", (state) => duplicatesView(census, state)],
    compare: ["Compare", (state) => growthView(changes, state)],
  };
  /** @param {State} state */
  const body = (state) => {
    const view = Object.hasOwn(views, state.view) ? state.view : changes ? "compare" : "map";
    const tabs = viewTabs(
      Object.entries(views).map(([name, [title]]) => [name, title]),
      view,
    );
    return h(
      "main",
      {},
      censusSummary(census, changes),
      residentBar(census),
      h("section.card", {}, tabs, views[view][1](state)),
      h("footer.faint", {}, "Keys: 1 to 6 choose a view, / searches, t changes the theme."),
    );
  };
  return {
    title: baseName(census.executable),
    facts: ["heap census", `process ${census.pid}`],
    views: Object.keys(views),
    body,
  };
}
