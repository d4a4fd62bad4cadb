// The flame graph, of one run or coloured by its difference from another.
import { fileOf } from "./data.js";
import { download, emptyView, h, svg } from "./dom.js";
import { formatAmount, formatShare, formatWithError, percentage } from "./format.js";
import { matchingFrames, measureTitle, stacksThrough, sumOf } from "./selection.js";
import { foldedStacks, stackTree } from "./stacks.js";
import { choice, go, itemsOf } from "./state.js";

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

/**
 * As much of the zoom as these stacks have, and the branch at its end.
 * @param {Selection} selection @param {State} state
 */
function zoomIn(selection, state) {
  const tree = stackTree(selection, state.inverted !== "");
  const zoom = { path: /** @type {string[]} */ ([]), branch: tree.root };
  for (const name of itemsOf(state.zoom)) {
    const child = tree.expand(zoom.branch).get(name);
    if (!child) break;
    zoom.path.push(name);
    zoom.branch = child;
  }
  return zoom;
}

/** @param {Box} box @returns {string[]} */
const pathTo = ({ parent, branch }) => (parent ? [...pathTo(parent), branch.name] : []);

/**
 * Row by row, so that if there are too many boxes it is the deepest that are missing.
 * @param {Selection} selection @param {State} state @param {Selection} [other]
 */
function layOutFlame(selection, state, other) {
  const tree = stackTree(selection, state.inverted !== "");
  const otherTree = other && stackTree(other, state.inverted !== "");
  const { path } = zoomIn(selection, state);
  /** @type {Box[]} */
  const boxes = [{ branch: tree.root, twin: otherTree?.root, row: 0, x: 0, width: 1 }];
  let thin = 0;
  for (const parent of boxes) {
    if (boxes.length >= MOST_BOXES + path.length) return { boxes, thin, isCut: true };
    const children = tree.expand(parent.branch);
    const twins = parent.twin && otherTree?.expand(parent.twin);
    const zoomed = children.get(path[parent.row]);
    const shown = zoomed ? [zoomed] : [...children.values()].sort((a, b) => b.value - a.value);
    let x = parent.x;
    for (const branch of shown) {
      const width = zoomed ? 1 : (parent.width * branch.value) / parent.branch.value;
      if (width < THINNEST_BOX) thin++;
      else
        boxes.push({
          branch,
          twin: twins?.get(branch.name),
          parent,
          row: parent.row + 1,
          x,
          width,
        });
      x += width;
    }
  }
  return { boxes, thin, isCut: false };
}

/**
 * @typedef {object} Rival
 * @property {Selection} other The other run.
 * @property {boolean} isNewer Which of them this is.
 * @property {number} deviations Of the noise, past which a change is real.
 */

/** @param {Box} box @param {Rival} rival */
function boxChange({ branch, twin }, { isNewer, deviations }) {
  const [own, theirs] = [branch, twin ?? { value: 0, variance: 0 }];
  const change = {
    value: (own.value - theirs.value) * (isNewer ? 1 : -1),
    variance: own.variance + theirs.variance,
  };
  const strength = Math.abs(change.value) / Math.max(own.value, theirs.value);
  const direction = change.value > 0 ? "grew" : "shrank";
  const isNoise = Math.abs(change.value) <= Math.max(deviations * Math.sqrt(change.variance), 0.5);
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

/** @param {{thin: number, isCut: boolean}} missing */
function missingBoxes({ thin, isCut }) {
  const texts = [
    isCut &&
      `Only the first ${MOST_BOXES.toLocaleString("en")} boxes are drawn, so the deepest are missing.`,
    thin > 0 && `${thin} ${thin > 1 ? "boxes are" : "box is"} too thin to draw.`,
  ].filter(Boolean);
  return texts.length > 0 && h("p.faint.rest", {}, `${texts.join(" ")} Zoom in to see more.`);
}

/** @param {Selection} selection @param {State} state @param {Rival} [rival] */
export function flameGraph(selection, state, rival) {
  const { unit, total } = selection;
  if (total.value === 0)
    return emptyView("Nothing to draw", "No sample passes the filters in this measure.");
  const { boxes, ...missing } = layOutFlame(selection, state, rival?.other);
  const { run } = selection;
  const matches = matchingFrames(run, state.search, "i");
  const isMatch = (/** @type {Branch} */ { nodes }) =>
    nodes.some((node) => matches[run.nodes.frame[node]]);
  const zoomRow = zoomIn(selection, state).path.length;
  const caption = h("div.caption", {}, "Click a box to zoom in, or one above it to zoom out.");
  /** @type {HTMLElement[]} */
  const elements = boxes.map((box, index) => {
    const { name, value } = box.branch;
    const difference = rival && boxChange(box, rival);
    const explain = () => {
      const size = `${formatWithError(box.branch, unit)}, ${formatShare(value, total.value)}`;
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
    const look = !state.search ? "" : index > 0 && isMatch(box.branch) ? ".match" : ".dim";
    const isStop = box.row === zoomRow && box.width === 1;
    return h(
      `button.box.${difference?.tone ?? boxTone(selection, box)}${look}`,
      {
        style: `left:${percentage(box.x)};width:${percentage(box.width)};top:${box.row * ROW_HEIGHT}px`,
        tabindex: isStop || index === 0 ? 0 : -1,
        "data-key": `box ${rival?.isNewer} ${box.row} ${name}`,
        "data-value": Math.round(value),
        "aria-label": name,
        onclick: () => go({ zoom: pathTo(box).join("\n") }),
        onpointerenter: explain,
        onfocus: explain,
        onkeydown,
      },
      box.width > (rival ? 0.04 : 0.02) ? name : undefined,
    );
  });
  const height = (boxes[boxes.length - 1].row + 1) * ROW_HEIGHT;
  return h(
    "div",
    {},
    caption,
    h("div.flame", { style: `height:${height}px` }, elements),
    missingBoxes(missing),
  );
}

/** The graph on the page as a picture, in the colours that it has there. @param {Selection} selection @param {State} state */
function flamePicture(selection, state) {
  const { run, measure, unit } = selection;
  const { path, branch } = zoomIn(selection, state);
  const through = path.length ? `, through ${branch.name}` : "";
  const title = `${measureTitle(run, measure)}${through}: ${formatWithError(branch, unit)}`;
  const [width, head] = [1200, 32];
  const graph = /** @type {HTMLElement} */ (document.querySelector(".flame"));
  const shapes = Array.from(graph.querySelectorAll("button"), (box) => {
    const [x, size] = [box.style.left, box.style.width].map(
      (share) => (parseFloat(share) * width) / 100,
    );
    const { backgroundColor, color } = getComputedStyle(box);
    // Boxes above the zoom stand only for what is under it.
    const value = Math.min(Number(box.dataset.value), Math.round(branch.value));
    const name = box.getAttribute("aria-label");
    // A nested picture clips its text.
    return svg(
      "svg",
      { x, y: head + box.offsetTop, width: Math.max(size - 1, 0.5), height: ROW_HEIGHT - 1 },
      svg("title", {}, `${name}: ${formatAmount({ value, variance: 0 }, unit)}`),
      svg("rect", { width: "100%", height: "100%", fill: backgroundColor }),
      svg("text", { x: 3, y: 14, fill: color }, name),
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
    searchBox(state, "Function or file"),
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
  const disabled = selection.total.value === 0;
  const folded = () =>
    foldedStacks(selection, zoomIn(selection, state).path, state.inverted !== "");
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
        {
          disabled,
          onclick: () => download("flame.svg", "image/svg+xml", flamePicture(selection, state)),
        },
        "SVG",
      ),
      h(
        "button",
        {
          disabled,
          onclick: () => download("stacks.folded", "text/plain", folded()),
        },
        "Folded stacks",
      ),
    ),
    flameGraph(selection, state),
  );
}
