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
  "thread",
  "process",
  "minSize",
  "maxSize",
  "minLife",
  "maxLife",
]);

const STATE_KEYS = /** @type {const} */ ([
  "view",
  "measure",
  "unit",
  "from",
  "to",
  "at",
  "drag",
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
  "function",
  "theme",
]);

/** @typedef {Record<(typeof STATE_KEYS)[number], string>} State Times are in seconds. */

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

/**
 * @param {Partial<State>} changes
 * @param {boolean} [isSmallStep] A keystroke, say, which Back should not have to undo.
 */
export function go(changes, isSmallStep = false) {
  const fragment = fragmentWith(changes);
  if (fragment === (location.hash || "#")) return;
  history[isSmallStep ? "replaceState" : "pushState"](null, "", fragment);
  dispatchEvent(new PopStateEvent("popstate"));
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
