// The flame graph, of one run or coloured by its difference from another.
import { fileOf } from "./data.js";
import { download, emptyView, h, svg } from "./dom.js";
import { formatAmount, formatShare, formatWithError, percentage } from "./format.js";
import { matchingFrames, measureTitle, stacksThrough, sumOf } from "./selection.js";
import { foldedStacks, stackTree } from "./stacks.js";
import { choice, go, itemsOf } from "./state.js";

/** @typedef {import("./format.js").Estimate} Estimate */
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
const BAND_ROWS = 10; // the browser lays out only the bands that are in sight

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

/** The variance that each byte of an estimate brings. @param {Selection} selection */
const noisePerByte = ({ run: { overview } }) =>
  (overview.allocated_error_bytes / 2) ** 2 / Math.max(overview.allocated_bytes, 1);

/** What the variance of an amount would be at another run's rate. @param {Estimate} amount @param {Selection} own @param {Selection} other */
const varianceAtRate = ({ value, variance }, own, other) =>
  (variance / noisePerByte(own) || value) * noisePerByte(other);

/** As `cria diff` judges a site. @param {Selection} selection @param {Box} box @param {Rival} rival */
function boxChange(selection, { branch, twin }, { other, isNewer, deviations }) {
  const [own, theirs] = [branch, twin ?? { value: 0, variance: 0 }];
  const crossed = varianceAtRate(own, selection, other) + varianceAtRate(theirs, other, selection);
  const change = {
    value: (own.value - theirs.value) * (isNewer ? 1 : -1),
    variance: Math.max(own.variance + theirs.variance, crossed),
  };
  const strength = Math.abs(change.value) / Math.max(own.value, theirs.value);
  const direction = change.value > 0 ? "grew" : "shrank";
  const isNoise = Math.abs(change.value) <= Math.max(deviations * Math.sqrt(change.variance), 0.5);
  return { change, tone: isNoise ? "same" : strength > 0.3 ? `${direction}-much` : direction };
}

/** The user's functions have a colour by their file. @param {Selection} selection @param {Box} box */
function boxTone({ run }, { branch }) {
  if (branch.frame < 0 || run.frames.library[branch.frame]) return "library";
  const file = fileOf(run, branch.frame);
  let hash = 0;
  for (let k = 0; k < file.length; k++) hash = (hash * 31 + file.charCodeAt(k)) % 9973;
  return `user-${hash % 4}`;
}

/** @param {Selection} selection @param {Box} box @param {Rival} [rival] */
function boxCaption(selection, box, rival) {
  const { unit, total } = selection;
  const size = `${formatWithError(box.branch, unit)}, ${formatShare(box.branch.value, total.value)}`;
  if (!rival) return `${size}: ${box.branch.name}`;
  const { change } = boxChange(selection, box, rival);
  const signed = (change.value > 0 ? "+" : "") + formatWithError(change, unit);
  return `${size}, changed by ${signed}: ${box.branch.name}`;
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

/** @param {Selection} selection @param {State} state @param {Box[]} boxes @param {Rival} [rival] */
function boxElements(selection, state, boxes, rival) {
  const { run } = selection;
  const matches = matchingFrames(run, state.search, "i");
  const isMatch = (/** @type {Box} */ { parent, branch }) =>
    parent && branch.nodes.some((node) => matches[run.nodes.frame[node]]);
  const zoomRow = zoomIn(selection, state).path.length;
  return boxes.map((box) => {
    const { row, x, width, branch } = box;
    const tone = rival ? boxChange(selection, box, rival).tone : boxTone(selection, box);
    // There are thousands, so they are made without `h`.
    const element = document.createElement("button");
    element.className = `box ${tone} ${!state.search ? "" : isMatch(box) ? "match" : "dim"}`;
    element.style.cssText = `left:${percentage(x)};width:${percentage(width)};top:${(row % BAND_ROWS) * ROW_HEIGHT}px`;
    element.tabIndex = row === 0 || (row === zoomRow && width === 1) ? 0 : -1;
    element.setAttribute("data-key", `box ${rival?.isNewer} ${row} ${branch.name}`);
    element.setAttribute("data-value", String(Math.round(branch.value)));
    element.setAttribute("aria-label", branch.name);
    if (width > (rival ? 0.04 : 0.02)) element.textContent = branch.name;
    return element;
  });
}

/** @param {Box[]} boxes @param {HTMLElement[]} elements */
function flameBands(boxes, elements) {
  const rows = boxes[boxes.length - 1].row + 1;
  const bands = Array.from({ length: Math.ceil(rows / BAND_ROWS) }, (_, band) =>
    h("div.band", {
      style: `height:${Math.min(rows - band * BAND_ROWS, BAND_ROWS) * ROW_HEIGHT}px`,
    }),
  );
  boxes.forEach(({ row }, index) => bands[Math.floor(row / BAND_ROWS)].append(elements[index]));
  return bands;
}

/** @param {Selection} selection @param {State} state @param {Rival} [rival] */
export function flameGraph(selection, state, rival) {
  if (selection.total.value === 0)
    return emptyView("Nothing to draw", "No sample passes the filters in this measure.");
  const { boxes, ...missing } = layOutFlame(selection, state, rival?.other);
  const elements = boxElements(selection, state, boxes, rival);
  const caption = h("div.caption", {}, "Click a box to zoom in, or one above it to zoom out.");
  /** @param {(index: number, event: any) => void} handle */
  const onBox = (handle) => (/** @type {any} */ event) => {
    const index = elements.indexOf(event.target);
    if (index >= 0) handle(index, event);
  };
  const explain = onBox((index) => {
    caption.textContent = elements[index].title = boxCaption(selection, boxes[index], rival);
  });
  const listeners = {
    onclick: onBox((index) => go({ zoom: pathTo(boxes[index]).join("\n") })),
    onpointerover: explain,
    onfocusin: explain,
    onkeydown: onBox((index, event) => {
      if (!event.key.startsWith("Arrow")) return;
      event.preventDefault();
      elements[boxes.indexOf(boxInDirection(boxes, index, event.key) ?? boxes[index])].focus();
    }),
  };
  return h(
    "div",
    {},
    caption,
    h("div.flame", listeners, flameBands(boxes, elements)),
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
    const y = head + box.getBoundingClientRect().top - graph.getBoundingClientRect().top;
    // A nested picture clips its text.
    return svg(
      "svg",
      { x, y, width: Math.max(size - 1, 0.5), height: ROW_HEIGHT - 1 },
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
