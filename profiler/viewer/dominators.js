// A census's holders as a tree, and as a map of nested boxes. A box lies inside another if cutting
// the outer one's path would free it.
import { h, keptDetails } from "./dom.js";
import { formatCount, formatShare, formatSize, percentage } from "./format.js";
import { go, link } from "./state.js";

/** @typedef {import("./census.js").Census} Census */
/** @typedef {import("./state.js").State} State */

/**
 * @typedef {object} Holder
 * @property {string} name
 * @property {string[]} path
 * @property {number} bytes
 * @property {number} [blocks]
 * @property {string} [remark]
 * @property {boolean} [isRest] It stands for what is too small to list.
 * @property {boolean} [isShared] It has the groups of roots, which have a view of their own too.
 * @property {Holder[]} children By falling size. None is larger than it.
 */

/** @typedef {{x: number, y: number, width: number, height: number}} Area In pixels. */

const MAP_HEIGHT = 480;
const MAP_LABEL_HEIGHT = 22;
const MAP_PADDING = 4;
const MAP_COLOURS = 6;

/** @param {Holder[]} holders */
const totalOf = (holders) => holders.reduce((sum, { bytes }) => sum + bytes, 0);

/** @param {Holder} holder */
function completeHolder(holder) {
  holder.children.forEach(completeHolder);
  holder.children.sort((a, b) => b.bytes - a.bytes);
  const rest = holder.bytes - totalOf(holder.children);
  const name = holder.path.length ? "its own blocks, and smaller paths" : "smaller roots";
  if (holder.children.length > 0 && rest > 0)
    holder.children.push({ name, path: holder.path, bytes: rest, isRest: true, children: [] });
}

/** @param {Census["shared"]} shared @returns {Holder} */
function sharedHolder(shared) {
  const name = "shared by several roots";
  const children = shared.map(({ roots, bytes }) => ({
    name: roots.join(", "),
    path: [name, roots.join(", ")],
    bytes,
    children: [],
  }));
  return { name, path: [name], bytes: totalOf(children), isShared: true, children };
}

/**
 * A path hangs on the longest shorter one that is listed and retains as much. Below a block that
 * several roots share, a path may retain more than they do.
 * @param {Census} census @returns {Holder}
 */
export function holderTree({ holders, shared, live_bytes: bytes, live_blocks: blocks }) {
  /** @type {Holder} */
  const top = { name: "all live blocks", path: [], bytes, blocks, children: [] };
  const byPath = new Map([["", top]]);
  for (const row of [...holders].sort((a, b) => a.path.length - b.path.length)) {
    const { path, retained_bytes: retained } = row;
    const above = path.map((_, length) => byPath.get(path.slice(0, length).join("\n")));
    const parent = above.findLast((holder) => holder && holder.bytes >= retained) ?? top;
    const name = path.slice(parent.path.length).join(" › ");
    const remark = row.kind === "stack" && parent === top ? "a local variable" : undefined;
    const holder = { name, path, bytes: retained, blocks: row.blocks, remark, children: [] };
    byPath.set(path.join("\n"), holder);
    parent.children.push(holder);
  }
  if (shared.length > 0) top.children.push(sharedHolder(shared));
  completeHolder(top);
  return top;
}

/** The holders from this one down to that with the path; none if it is not under it. @param {Holder} holder @param {string} path @returns {Holder[]} */
function trailTo(holder, path) {
  if (holder.path.join("\n") === path) return [holder];
  const rest = holder.children.flatMap((child) => trailTo(child, path));
  return rest.length > 0 ? [holder, ...rest] : [];
}

/** @param {number} bytes @param {number} whole */
const retainedFigure = (bytes, whole) =>
  h(
    "span.figure.measured",
    { style: `--share: ${percentage(bytes / whole)}`, "data-value": bytes },
    formatSize(bytes),
  );

/** @param {Holder} holder @param {number} whole @returns {HTMLElement} */
function holderBranch(holder, whole) {
  const { name, path, bytes, blocks, remark, children, isRest, isShared } = holder;
  const label = [
    h(isRest ? "span" : "code", {}, name),
    remark && h("span.faint", {}, remark),
    h("span.faint.push", {}, blocks ? `${formatCount(blocks)} block${blocks > 1 ? "s" : ""}` : ""),
    retainedFigure(bytes, whole),
  ];
  if (children.length === 0) return h(isRest ? "p.leaf.tip.faint.rest" : "p.leaf.tip", {}, label);
  return keptDetails(`holder ${path.join("\n")}`, bytes > whole / 50 && !isShared, label, () =>
    children.map((child) => holderBranch(child, whole)),
  );
}

/** @param {Holder} top */
export const holderTreeView = (top) =>
  h(
    "div",
    {},
    h("p.faint", {}, "Each size is what cutting that path would free."),
    h(
      "div.held",
      { id: "holders" },
      top.children.map((child) => holderBranch(child, top.bytes)),
    ),
  );

/**
 * Divides an area in two along its longer side, again and again, so that boxes stay near square.
 * @param {Holder[]} holders @param {Area} area @returns {[Holder, Area][]}
 */
function divideArea(holders, area) {
  if (holders.length <= 1) return holders.map((holder) => [holder, area]);
  const whole = totalOf(holders);
  let [count, first] = [1, holders[0].bytes];
  while (count + 1 < holders.length && first + holders[count].bytes / 2 < whole / 2) {
    first += holders[count++].bytes;
  }
  const { x, y, width, height } = area;
  const cut = (Math.max(width, height) * first) / whole;
  const [near, far] =
    width > height
      ? [{ width: cut }, { x: x + cut, width: width - cut }]
      : [{ height: cut }, { y: y + cut, height: height - cut }];
  return [
    ...divideArea(holders.slice(0, count), { ...area, ...near }),
    ...divideArea(holders.slice(count), { ...area, ...far }),
  ];
}

/** A path that retains nearly all of the one before shares its box. @param {Holder} holder */
function chainFrom(holder) {
  const chain = [holder];
  for (let next; (next = chain[chain.length - 1].children[0]);) {
    if (next.bytes < 0.95 * holder.bytes || next.isRest) break;
    chain.push(next);
  }
  return chain;
}

/**
 * @param {Holder} parent @param {Area} area
 * @param {{width: number, whole: number, colour?: number, depth: number}} look
 * @returns {HTMLElement[]}
 */
function mapBoxes(parent, area, look) {
  const holders = parent.children.length ? parent.children : [parent];
  return divideArea(holders, area).flatMap(([holder, { x, y, width, height }], index) => {
    if (Math.min(width, height) < 3) return [];
    const chain = chainFrom(holder);
    const last = chain[chain.length - 1];
    const name = chain.map((step) => step.name).join(" › ");
    const colour = look.colour ?? index % MAP_COLOURS;
    const size = formatSize(holder.bytes);
    const isTall = last.children.length === 0 && height > 3 * MAP_LABEL_HEIGHT && width > 160;
    const box = h(
      `button.cell${holder.isRest ? ".rest" : ""}${isTall ? ".tall" : ""}`,
      {
        style: `left:${percentage(x / look.width)};width:${percentage(width / look.width)};top:${y}px;height:${height}px;--hue:var(--band-${colour});--depth:${look.depth}`,
        title: `${size}, ${formatShare(holder.bytes, look.whole)}: ${name}`,
        "data-key": `cell ${holder.isRest} ${holder.path.join(" ")}`,
        "data-value": holder.bytes,
        onclick: () => go({ zoom: (last.children.length ? last : holder).path.join("\n") }),
      },
      width > 66 &&
        height > MAP_LABEL_HEIGHT - 2 && [h("b", {}, size), width > 100 && h("span", {}, name)],
    );
    const inner = {
      x: x + MAP_PADDING,
      y: y + MAP_LABEL_HEIGHT,
      width: width - 2 * MAP_PADDING,
      height: height - MAP_LABEL_HEIGHT - MAP_PADDING,
    };
    if (last.children.length === 0 || inner.width < 30 || inner.height < 16) return [box];
    return [box, ...mapBoxes(last, inner, { ...look, colour, depth: look.depth + 1 })];
  });
}

/** @param {Holder} top @param {State} state */
export function holderMapView(top, state) {
  const found = trailTo(top, state.zoom);
  const trail = found.length > 0 ? found : [top];
  const shown = trail[trail.length - 1];
  const width = Math.min(innerWidth, 1700) - 74;
  const area = { x: 0, y: 0, width, height: MAP_HEIGHT };
  return h(
    "div",
    {},
    h(
      "div.bar",
      {},
      h(
        "ol.path",
        { id: "trail" },
        trail.map(({ name, path }) =>
          h("li", {}, link("", { zoom: path.join("\n") }, h("code", {}, name))),
        ),
      ),
      h("strong", { id: "zoomed", "data-value": shown.bytes }, formatSize(shown.bytes)),
      h("span.faint.push", {}, "A box is what cutting its path would free. Click to zoom in."),
    ),
    h(
      "div.map",
      { id: "map", style: `height:${MAP_HEIGHT}px` },
      mapBoxes(shown, area, { width, whole: top.bytes, depth: 0 }),
    ),
  );
}
