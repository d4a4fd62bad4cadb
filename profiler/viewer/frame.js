// What the page of a trace and the page of a census share: the header, the tabs, the keys, and
// drawing it all again when the URL changes.
import { h } from "./dom.js";
import { go, link, readState, watchPointer } from "./state.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./state.js").State} State */

/**
 * @typedef {object} Page
 * @property {string} title The program's name.
 * @property {string} [tooltip]
 * @property {string[]} facts For the header.
 * @property {string[]} views Their names, in the order of their keys. The second has a search box.
 * @property {(state: State) => Child} body
 */

/** @param {State} state */
function toggleTheme({ theme }) {
  const isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  go({ theme: isDark ? "light" : "dark" }, true);
}

/** @param {Page} page */
const pageHeader = ({ title, tooltip, facts }) =>
  h(
    "header",
    {},
    h("span.brand", {}, "Cria"),
    h("h1", { title: tooltip }, title),
    h("span.faint", {}, facts.join("  ·  ")),
    h(
      "button.push",
      { "data-key": "theme", onclick: () => toggleTheme(readState()) },
      "Light / dark",
    ),
  );

/** @param {string} name @returns {Partial<State>} */
const openView = (name) => ({ view: name, search: "", rows: "" });

/** @param {[string, Child][]} titles By the view's name. @param {string} current */
export function viewTabs(titles, current) {
  const tabs = titles.map(([name, title]) => {
    const tab = link(".tab", openView(name), title);
    if (name === current) tab.setAttribute("aria-current", "page");
    return tab;
  });
  return h("nav.tabs", { "aria-label": "Views" }, tabs);
}

/**
 * Replaces all that is around a form but not the form, whose fields keep their focus, their
 * selection and their open lists.
 * @param {Element} app @param {Element} form @param {Element} fresh Its twin in the new page.
 */
function replaceAround(app, form, fresh) {
  for (const field of form.querySelectorAll("input, select")) {
    const twin = fresh.querySelector(`[name="${field.getAttribute("name")}"]`);
    const isBeingTyped = field === document.activeElement && field instanceof HTMLInputElement;
    if ("value" in field && twin && "value" in twin && !isBeingTyped) field.value = twin.value;
  }
  for (let [kept, twin] = [form, fresh]; kept !== app;) {
    const [parent, twinParent] = /** @type {Element[]} */ ([kept.parentNode, twin.parentNode]);
    const siblings = [...twinParent.children];
    for (const child of [...parent.children]) if (child !== kept) child.remove();
    kept.before(...siblings.slice(0, siblings.indexOf(twin)));
    kept.after(...siblings.slice(siblings.indexOf(twin) + 1));
    [kept, twin] = [parent, twinParent];
  }
}

/** Rebuilds the page, and gives the focus back to what had it. @param {HTMLElement} app @param {Page} page */
function render(app, page) {
  const state = readState();
  const focused = document.activeElement;
  const key = focused?.getAttribute("data-key");
  const caret = focused instanceof HTMLInputElement ? focused.selectionStart : null;
  const subject = `${state.site} ${state.function}`;
  const scroll = document.getElementById("details")?.scrollTop;
  document.documentElement.dataset.theme = state.theme;
  const fresh = h("div", {}, pageHeader(page), h("div.workspace", {}, page.body(state)));
  const [form, freshForm] = [app, fresh].map((root) => root.querySelector("#filters"));
  if (form && freshForm) replaceAround(app, form, freshForm);
  else app.replaceChildren(...fresh.children);

  const panel = document.getElementById("details");
  const isNewPanel = panel && subject !== app.dataset.subject;
  app.dataset.subject = subject;
  if (panel && !isNewPanel) panel.scrollTop = scroll ?? 0;
  const heir = isNewPanel ? panel : key && app.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!(heir instanceof HTMLElement) || heir === focused) return;
  heir.focus({ preventScroll: true });
  if (heir instanceof HTMLInputElement && caret !== null) heir.setSelectionRange(caret, caret);
}

/** @param {Page} page @param {KeyboardEvent} event */
function onShortcut({ views }, event) {
  const state = readState();
  const isTyping =
    event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const view = views[Number(event.key) - 1];
  if (view) go(openView(view));
  else if (event.key === "Escape")
    go(state.site || state.function ? { site: "", function: "" } : { zoom: "" });
  else if (event.key === "f") go({ filters: state.filters ? "" : "open" }, true);
  else if (event.key === "t") toggleTheme(state);
  else if (event.key === "/") {
    if (!document.getElementById("search")) go(openView(views[1]));
    document.getElementById("search")?.focus();
    event.preventDefault();
  }
}

/** The page is a function of the URL. @param {Page} page @param {string} kind */
export function showPage(page, kind) {
  const app = document.body.appendChild(h("div", { id: "app" }));
  document.title = `${page.title} · Cria ${kind}`;
  addEventListener("popstate", () => render(app, page));
  addEventListener("keydown", (event) => onShortcut(page, event));
  watchPointer();
  render(app, page);
}
