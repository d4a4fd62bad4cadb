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
 * @property {Holder[]} children By falling size. They add up to it.
 */

/** @typedef {{x: number, y: number, width: number, height: number}} Area In pixels. */

const MAP_HEIGHT = 480;
const MAP_LABEL_HEIGHT = 22;
const MAP_PADDING = 4;
const MAP_COLOURS = 6;

/** @param {Holder} holder */
function completeHolder(holder) {
  holder.children.forEach(completeHolder);
  const listed = holder.children.reduce((sum, { bytes }) => sum + bytes, 0);
  holder.children.sort((a, b) => b.bytes - a.bytes);
  const rest = holder.bytes - listed;
  const name = holder.path.length ? "its own blocks, and smaller paths" : "smaller roots";
  if (listed > 0 && rest > 0)
    holder.children.push({ name, path: holder.path, bytes: rest, isRest: true, children: [] });
  holder.bytes = Math.max(holder.bytes, listed);
}

/** @param {Census} census @returns {Holder} */
export function holderTree({ holders, shared, live_bytes: bytes, live_blocks: blocks }) {
  /** @type {Holder} */
  const top = { name: "all live blocks", path: [], bytes, blocks, children: [] };
  const byPath = new Map([["", top]]);
  /** @param {string[]} path @returns {Holder} */
  const holderAt = (path) => {
    let holder = byPath.get(path.join("\n"));
    if (holder) return holder;
    holder = { name: path[path.length - 1], path, bytes: 0, children: [] };
    byPath.set(path.join("\n"), holder);
    holderAt(path.slice(0, -1)).children.push(holder);
    return holder;
  };
  for (const row of holders) {
    const isLocal = row.kind === "stack" && row.path.length === 1;
    const remark = isLocal ? "a local variable" : undefined;
    Object.assign(holderAt(row.path), { bytes: row.retained_bytes, blocks: row.blocks, remark });
  }
  for (const group of shared) {
    holderAt(["shared by several roots", group.roots.join(", ")]).bytes = group.bytes;
  }
  completeHolder(top);
  return top;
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
  const { name, path, bytes, blocks, remark, children, isRest } = holder;
  const label = [
    h(isRest ? "span" : "code", {}, name),
    remark && h("span.faint", {}, remark),
    h("span.faint.push", {}, blocks ? `${formatCount(blocks)} blocks` : ""),
    retainedFigure(bytes, whole),
  ];
  if (children.length === 0) return h(isRest ? "p.leaf.tip.faint.rest" : "p.leaf.tip", {}, label);
  return keptDetails(`holder ${path.join("\n")}`, bytes > whole / 10, label, () =>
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
  const whole = holders.reduce((sum, { bytes }) => sum + bytes, 0);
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
    const box = h(
      holder.isRest ? "button.cell.rest" : "button.cell",
      {
        style: `left:${percentage(x / look.width)};width:${percentage(width / look.width)};top:${y}px;height:${height}px;--hue:var(--band-${colour});--depth:${look.depth}`,
        title: `${size}, ${formatShare(holder.bytes, look.whole)}: ${name}`,
        "data-key": `cell ${holder.isRest} ${holder.path.join(" ")}`,
        "data-value": holder.bytes,
        onclick: () => go({ zoom: (last.children.length ? last : holder).path.join("\n") }),
      },
      width > 50 && height > MAP_LABEL_HEIGHT - 2 && [h("b", {}, size), h("span", {}, name)],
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
  const trail = [top];
  for (const step of state.zoom ? state.zoom.split("\n") : []) {
    const next = trail[trail.length - 1].children.find(({ name }) => name === step);
    if (next) trail.push(next);
  }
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
