// Builds elements. Strings always become text nodes, never markup, so nothing in a trace can
// change the page.

/** @typedef {Node | string | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes */

/**
 * @template {Element} T
 * @param {T} element @param {Attributes} attributes @param {Child[]} children
 */
function fillElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value !== undefined && value !== false) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @param {string} spec A tag and its classes, as in "div.card.wide".
 * @param {Attributes} [attributes] A function is a listener, as in `onclick`.
 * @param {...Child} children
 */
export function h(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".").filter(Boolean);
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fillElement(element, attributes, children);
}

/** @param {string} tag @param {Attributes} [attributes] @param {...Child} children */
export const svg = (tag, attributes = {}, ...children) =>
  fillElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** What a view says when it has no data. @param {string} title @param {string} advice */
export const emptyView = (title, advice) =>
  h("div.empty", {}, h("strong", {}, title), h("p", {}, advice));

/** @type {Map<string, boolean>} */
const toggled = new Map();

/**
 * A branch of a tree. It is filled when it opens, and stays as the user left it.
 * @param {string} key @param {boolean} opensAtFirst @param {Child} summary
 * @param {() => HTMLElement[]} content
 */
export function keptDetails(key, opensAtFirst, summary, content) {
  const open = toggled.get(key) ?? opensAtFirst;
  const onclick = () => {
    toggled.set(key, !branch.hasAttribute("open"));
    if (branch.children.length === 1) branch.append(...content());
  };
  const branch = h("details", { open }, h("summary", { onclick, "data-key": key }, summary));
  if (open) branch.append(...content());
  return branch;
}

/** @param {string} name @param {string} type @param {string} text */
export function download(name, type, text) {
  const url = URL.createObjectURL(new Blob([text], { type }));
  h("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
