// The flame graph, of one run or coloured by its difference from another.
import { fileOf } from "./data.js";
import { download, emptyView, h, svg } from "./dom.js";
import { errorOf, formatShare, formatWithError, percentage, shortFunction } from "./format.js";
import { MEASURES, matcher, matchingFrames, stacksThrough, sumOf } from "./selection.js";
import { foldedStacks, stackTree } from "./stacks.js";
import { choice, go } from "./state.js";

/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./stacks.js").Branch} Branch */
/** @typedef {import("./state.js").State} State */

/**
 * @typedef {object} Box
 * @property {Branch} branch
 * @property {Branch} [twin] The same stacks in the other run.
 * @property {Box} [parent]
 * @property {number} row
 * @property {number} x As a fraction of the graph's width, like `width`.
 * @property {number} width
 */

const ROW_HEIGHT = 20;
const THINNEST_BOX = 0.002;
const MOST_BOXES = 2500;

/** @param {State} state @returns {string[]} */
const zoomPath = ({ zoom }) => (zoom ? zoom.split("\n") : []);

/** @param {Box} box @returns {string[]} */
const pathTo = ({ parent, branch }) => (parent ? [...pathTo(parent), branch.name] : []);

/**
 * Row by row, so that if there are too many boxes it is the deepest that are missing.
 * @param {Selection} selection @param {State} state @param {Selection} [other]
 */
function layOutFlame(selection, state, other) {
  const tree = stackTree(selection, state.inverted !== "");
  const otherTree = other && stackTree(other, state.inverted !== "");
  const path = zoomPath(state);
  /** @type {Box[]} */
  const boxes = [{ branch: tree.root, twin: otherTree?.root, row: 0, x: 0, width: 1 }];
  for (const parent of boxes) {
    if (boxes.length >= MOST_BOXES + path.length) break;
    const children = tree.expand(parent.branch);
    const twins = parent.twin && otherTree?.expand(parent.twin);
    const zoomed = parent.width === 1 ? children.get(path[parent.row]) : undefined;
    const shown = zoomed ? [zoomed] : [...children.values()].sort((a, b) => b.value - a.value);
    let x = parent.x;
    for (const branch of shown) {
      const width = zoomed ? 1 : (parent.width * branch.value) / parent.branch.value;
      if (width < THINNEST_BOX) break;
      boxes.push({ branch, twin: twins?.get(branch.name), parent, row: parent.row + 1, x, width });
      x += width;
    }
  }
  return boxes;
}

/** @param {Selection} selection @param {number} value */
const partOf = ({ total }, value) => ({
  value,
  variance: total.value && (total.variance * value) / total.value,
});

/** @typedef {{other: Selection, isNewer: boolean}} Rival The other run, and which of them this is. */

/** @param {Selection} selection @param {Box} box @param {Rival} rival */
function boxChange(selection, { branch, twin }, { other, isNewer }) {
  const [own, theirs] = [partOf(selection, branch.value), partOf(other, twin?.value ?? 0)];
  const change = {
    value: (own.value - theirs.value) * (isNewer ? 1 : -1),
    variance: own.variance + theirs.variance,
  };
  const strength = Math.abs(change.value) / Math.max(own.value, theirs.value);
  const direction = change.value > 0 ? "grew" : "shrank";
  const isNoise = Math.abs(change.value) <= errorOf(change);
  return { change, tone: isNoise ? "same" : strength > 0.3 ? `${direction}-much` : direction };
}

/** @param {Selection} selection @param {Box} box */
function boxTone({ run }, { branch }) {
  if (branch.frame < 0 || run.frames.library[branch.frame]) return "library";
  const file = fileOf(run, branch.frame);
  return `user-${Array.from(file).reduce((hash, c) => (hash * 31 + c.charCodeAt(0)) % 9973, 0) % 4}`;
}

/** Arrow keys walk the boxes; only one is a tab stop. @param {Box[]} boxes @param {number} index @param {string} key */
function boxInDirection(boxes, index, key) {
  const box = boxes[index];
  if (key === "ArrowUp") return box.parent;
  if (key === "ArrowDown") return boxes.find(({ parent }) => parent === box);
  const beside = boxes[index + (key === "ArrowLeft" ? -1 : 1)];
  return beside?.row === box.row ? beside : undefined;
}

/** @param {Selection} selection @param {State} state @param {Rival} [rival] */
export function flameGraph(selection, state, rival) {
  const { unit, total } = selection;
  if (total.value === 0)
    return emptyView("Nothing to draw", "No sample passes the filters in this measure.");
  const boxes = layOutFlame(selection, state, rival?.other);
  const isMatch = matcher(state.search, "i");
  const zoomRow = zoomPath(state).length;
  const caption = h("div.caption", {}, "Click a box to zoom in, or one above it to zoom out.");
  /** @type {HTMLElement[]} */
  const elements = boxes.map((box, index) => {
    const { name, value } = box.branch;
    const difference = rival && boxChange(selection, box, rival);
    const explain = () => {
      const size = `${formatWithError(partOf(selection, value), unit)}, ${formatShare(value, total.value)}`;
      const change =
        difference &&
        `, changed by ${difference.change.value > 0 ? "+" : ""}${formatWithError(difference.change, unit)}`;
      caption.textContent = elements[index].title = `${size}${change ?? ""}: ${name}`;
    };
    /** @param {KeyboardEvent} event */
    const onkeydown = (event) => {
      if (!event.key.startsWith("Arrow")) return;
      event.preventDefault();
      elements[boxes.indexOf(boxInDirection(boxes, index, event.key) ?? box)].focus();
    };
    const look = !state.search ? "" : index > 0 && isMatch(name) ? ".match" : ".dim";
    const isStop = box.row === zoomRow && box.width === 1;
    return h(
      `button.box.${difference?.tone ?? boxTone(selection, box)}${look}`,
      {
        style: `left:${percentage(box.x)};width:${percentage(box.width)};top:${box.row * ROW_HEIGHT}px`,
        tabindex: isStop || index === 0 ? 0 : -1,
        "data-key": `box ${rival?.isNewer} ${box.row} ${name}`,
        "data-value": Math.round(value),
        onclick: () => go({ zoom: pathTo(box).join("\n") }),
        onpointerenter: explain,
        onfocus: explain,
        onkeydown,
      },
      box.width > 0.012 ? shortFunction(name) : undefined,
    );
  });
  const height = (boxes[boxes.length - 1].row + 1) * ROW_HEIGHT;
  return h("div", {}, caption, h("div.flame", { style: `height:${height}px` }, elements));
}

/** The graph on the page as a picture, in the colours that it has there. @param {string} title */
function flamePicture(title) {
  const [width, head] = [1200, 32];
  const graph = /** @type {HTMLElement} */ (document.querySelector(".flame"));
  const shapes = Array.from(graph.querySelectorAll("button"), (box) => {
    const [x, size] = [box.style.left, box.style.width].map(
      (share) => (parseFloat(share) * width) / 100,
    );
    const { backgroundColor, color } = getComputedStyle(box);
    // A nested picture clips its text.
    return svg(
      "svg",
      { x, y: head + box.offsetTop, width: Math.max(size - 1, 0.5), height: ROW_HEIGHT - 1 },
      svg("title", {}, `${box.textContent}: ${box.dataset.value}`),
      svg("rect", { width: "100%", height: "100%", fill: backgroundColor }),
      svg("text", { x: 3, y: 14, fill: color }, box.textContent),
    );
  });
  const { backgroundColor, color } = getComputedStyle(document.body);
  const picture = svg(
    "svg",
    { width, height: head + graph.offsetHeight, "font-family": "sans-serif", "font-size": 12 },
    svg("rect", { width: "100%", height: "100%", fill: backgroundColor }),
    svg("text", { x: 3, y: 20, fill: color, "font-size": 15 }, title),
    shapes,
  );
  return new XMLSerializer().serializeToString(picture).replace(/\p{Cc}/gu, " ");
}

/** @param {Selection} selection @param {State} state */
export function flameControls(selection, state) {
  const { run, total, chosen } = selection;
  const found = state.search
    ? stacksThrough(run, matchingFrames(run, state.search, "i"))
    : undefined;
  const matched =
    found &&
    sumOf(
      selection,
      chosen.filter((i) => found[run.samples.node[i]]),
    ).value;
  return [
    choice(
      "inverted",
      state.inverted,
      { "": "From the roots", yes: "From the allocations" },
      { zoom: "" },
    ),
    searchBox(state, "Search functions"),
    matched !== undefined &&
      h(
        "span.faint",
        { id: "matched" },
        `${formatShare(matched, total.value)} is in stacks that match`,
      ),
    state.zoom && h("button", { onclick: () => go({ zoom: "" }) }, "Reset zoom"),
  ];
}

/** @param {State} state @param {string} label */
export const searchBox = (state, label) =>
  h("input", {
    type: "search",
    id: "search",
    "data-key": "search",
    placeholder: `${label}  /`,
    "aria-label": label,
    value: state.search,
    oninput: (event) => go({ search: event.target.value }, state.search !== ""),
  });

/** @param {Selection} selection @param {State} state */
export function flameView(selection, state) {
  const { measure, total, unit } = selection;
  const title = `${MEASURES[measure]}: ${formatWithError(total, unit)}`;
  const disabled = total.value === 0;
  return h(
    "div",
    {},
    h(
      "div.bar",
      {},
      flameControls(selection, state),
      h("span.faint.push", {}, "Export"),
      h(
        "button",
        { disabled, onclick: () => download("flame.svg", "image/svg+xml", flamePicture(title)) },
        "SVG",
      ),
      h(
        "button",
        {
          disabled,
          onclick: () => download("stacks.folded", "text/plain", foldedStacks(selection)),
        },
        "Folded stacks",
      ),
    ),
    flameGraph(selection, state),
  );
}
