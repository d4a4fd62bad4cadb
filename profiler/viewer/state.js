// The state of the page is its URL's fragment, so that Back, reload and links work. Every value is
// a string, and an empty one is the default.
import { h } from "./dom.js";

export const FILTER_KEYS = /** @type {const} */ ([
  "focus",
  "ignore",
  "hide",
  "type",
  "root",
  "heap",
  "domain",
  "thread",
  "process",
  "minSize",
  "maxSize",
  "minLife",
  "maxLife",
  "fate",
]);

const STATE_KEYS = /** @type {const} */ ([
  "view",
  "measure",
  "unit",
  "from",
  "to",
  "at",
  "edge",
  "span",
  "plot",
  ...FILTER_KEYS,
  "filters",
  "group",
  "sort",
  "rows",
  "zoom",
  "search",
  "inverted",
  "file",
  "lines",
  "site",
  "under",
  "function",
  "theme",
]);

/** @typedef {Record<(typeof STATE_KEYS)[number], string>} State Times are in seconds, and lists have a line an item. */

/** @returns {State} */
export function readState() {
  const fields = new URLSearchParams(location.hash.slice(1));
  return /** @type {State} */ (
    Object.fromEntries(STATE_KEYS.map((key) => [key, fields.get(key) ?? ""]))
  );
}

/** @param {Partial<State>} changes */
function fragmentWith(changes) {
  const fields = Object.entries({ ...readState(), ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(fields)}`;
}

/** @param {string} list */
export const itemsOf = (list) => (list ? list.split("\n") : []);

/** @param {string} list @param {string} item */
export const withItem = (list, item) => [...new Set([...itemsOf(list), item])].join("\n");

/** @param {number} frame @returns {Partial<State>} */
export const openSite = (frame) => ({ site: String(frame), function: "", under: "" });

let shownFragment = "";
let isPressing = false;

function showState() {
  shownFragment = location.hash;
  dispatchEvent(new PopStateEvent("popstate"));
}

/**
 * @param {Partial<State>} changes
 * @param {boolean} [isSmallStep] A keystroke, say, which Back should not have to undo.
 */
export function go(changes, isSmallStep = false) {
  const fragment = fragmentWith(changes);
  if (fragment === (location.hash || "#")) return;
  history[isSmallStep ? "replaceState" : "pushState"](null, "", fragment);
  showState();
}

/**
 * For a field that has lost the focus. If a click took it, the page must stay until that click has
 * landed.
 * @param {Partial<State>} changes
 */
export function goAfterClick(changes) {
  shownFragment = location.hash;
  history.pushState(null, "", fragmentWith(changes));
  const catchUp = () => setTimeout(() => location.hash === shownFragment || showState());
  if (isPressing) addEventListener("pointerup", catchUp, { once: true });
  else catchUp();
}

export function watchPointer() {
  // A list that drops down keeps the pointer to itself.
  addEventListener(
    "pointerdown",
    ({ target }) => (isPressing = !(target instanceof HTMLSelectElement)),
    true,
  );
  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, () => (isPressing = false), true);
  }
}

/**
 * A real link, so that it can be copied or opened in another tab.
 * @param {string} classes As in ".name".
 * @param {Partial<State>} changes
 * @param {...import("./dom.js").Child} children
 */
export function link(classes, changes, ...children) {
  /** @param {MouseEvent} event */
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  };
  const key = JSON.stringify(changes);
  return h(`a${classes}`, { href: fragmentWith(changes), onclick, "data-key": key }, ...children);
}

/**
 * A row of buttons, one of which is on.
 * @param {keyof State} key @param {string} current @param {Record<string, string>} labels
 * @param {Partial<State>} [also] What each choice changes besides.
 */
export function choice(key, current, labels, also = {}) {
  const buttons = Object.entries(labels).map(([value, label]) =>
    h(
      "button",
      {
        "aria-pressed": String(value === current),
        "data-key": `${key}=${value}`,
        onclick: () => go({ ...also, [key]: value }),
      },
      label,
    ),
  );
  return h("div.choice", { role: "group" }, buttons);
}
