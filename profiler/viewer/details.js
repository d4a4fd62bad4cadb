// The side panel: everything about one site, or the callers and callees of one function.
import { Flag, fileOf, functionOf, positionOf, sourceOf } from "./data.js";
import { h, svg } from "./dom.js";
import { findingText } from "./findings.js";
import {
  formatAmount,
  formatCount,
  formatShare,
  formatSize,
  formatTime,
  formatWithError,
  percentage,
} from "./format.js";
import { histograms } from "./histograms.js";
import { retainerPath } from "./retainers.js";
import { addUp, countsIn, describe, measureTitle, sumOf, usualMeasures } from "./selection.js";
import { sourceExcerpt, whyNoSource } from "./source.js";
import { neighboursOf } from "./stacks.js";
import { link, withItem } from "./state.js";
import { barCell, findingBadge } from "./table.js";

/** @typedef {import("./data.js").Run} Run */
/** @typedef {import("./data.js").SiteAnswers} SiteAnswers */
/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./state.js").State} State */

const MOST_BARS = 60;
const MOST_NEIGHBOURS = 8;

/** @param {string} title @param {...Child} content */
const panelSection = (title, ...content) => h("section", {}, h("h3", {}, title), ...content);

/** @param {Selection} selection @param {ReturnType<typeof neighboursOf>} neighbours */
function neighbourSections({ unit }, neighbours) {
  const lists = { "Called from": neighbours.callers, "Allocates through": neighbours.callees };
  return Object.entries(lists).map(([title, list]) => {
    /** @param {HTMLElement} label @param {import("./format.js").Estimate} amount */
    const row = (label, amount) =>
      h(
        "tr",
        {},
        h("td.name", { title: label.textContent ?? "" }, label),
        barCell(formatAmount(amount, unit), amount.value / neighbours.total),
      );
    const rows = list
      .slice(0, MOST_NEIGHBOURS)
      .map((each) =>
        row(link(".entry", { function: each.name, site: "" }, h("code", {}, each.name)), each),
      );
    const rest = list.slice(MOST_NEIGHBOURS);
    if (rest.length) rows.push(row(h("span.faint.rest", {}, `${rest.length} others`), addUp(rest)));
    return rows.length > 0 && panelSection(title, h("table", {}, rows));
  });
}

/** @param {Run} run @param {number} i @param {number} row */
function sampleBar(run, i, row) {
  const { born, life, size, flags } = run.samples;
  const [x, width] = [
    (100 * born[i]) / run.duration,
    Math.max((100 * life[i]) / run.duration, 0.3),
  ];
  const access = flags[i] & Flag.tracked ? run.access : undefined;
  const uses = access
    ? `; ${access.reads[i]} reads, ${access.writes[i]} writes, ${access.coverage[i]}% touched`
    : "";
  return svg(
    "g",
    {},
    svg(
      "title",
      {},
      `${formatSize(size[i])}, born at ${formatTime(born[i])}, ${flags[i] & Flag.survived ? "never died" : `lived ${formatTime(life[i])}`}${uses}`,
    ),
    svg("rect", { class: "life", x, width, y: row, height: 0.75 }),
    access &&
      access.reads[i] + access.writes[i] > 0 &&
      svg("rect", {
        class: "use",
        x: x + (width * access.first[i]) / 1000,
        width: Math.max((width * (access.last[i] - access.first[i])) / 1000, 0.5),
        y: row,
        height: 0.75,
      }),
  );
}

/** @param {Run} run @param {Int32Array} samples */
function sampleBars(run, samples) {
  const byBirth = samples.slice().sort((a, b) => run.samples.born[a] - run.samples.born[b]);
  const count = Math.min(byBirth.length, MOST_BARS);
  const bars = Array.from({ length: count }, (_, row) =>
    sampleBar(run, byBirth[Math.floor((row * byBirth.length) / count)], row),
  );
  const use = run.access
    ? "The strong part runs from its first access to its last."
    : run.native
      ? ""
      : "Build with --track-access to see when each was used.";
  return panelSection(
    "Sampled blocks over time",
    svg(
      "svg",
      {
        class: "bars",
        viewBox: `0 0 100 ${count}`,
        preserveAspectRatio: "none",
        height: count * 3 + 12,
        role: "img",
      },
      bars,
    ),
    h("div.entry.faint", {}, "0", h("span.push", {}, formatTime(run.duration))),
    h(
      "p.faint",
      {},
      `Each bar is the life of one block: ${count} of the ${formatCount(samples.length)} sampled. ${use}`,
    ),
  );
}

/** @param {SiteAnswers} answers */
function scoreSection({ access, lifetime_score: lifetime, marks }) {
  /** @type {[string, number | undefined, string][]} */
  const scores = [
    [
      "Usage",
      access?.usage_score,
      "How much of each block is touched, counting only blocks that are read",
    ],
    ["Lifetime", lifetime, "How evenly blocks that are made together live"],
    [
      "Useful lifetime",
      access?.useful_lifetime_score,
      "How much of a block's life passes before its last access",
    ],
  ];
  const rows = scores.map(
    ([name, score, title]) =>
      score !== undefined &&
      h(
        "div.bin",
        { title },
        h("span", {}, name),
        h("span.track", {}, h("i", { style: `width: ${percentage(score)}` })),
        h("span", {}, score.toFixed(2)),
      ),
  );
  return panelSection(
    "Scores over the whole run, where 1 is best",
    rows,
    h(
      "p",
      {},
      marks.map((mark) => h("span.badge", {}, mark.replaceAll("_", " "))),
    ),
  );
}

/** @param {Selection} selection @param {Int32Array} inRange @param {Int32Array} chosen */
function siteFigures(selection, inRange, chosen) {
  const { run, measure, unit } = selection;
  const names = new Set([measure, "allocated", "peak", "end", ...usualMeasures(run)]);
  return h(
    "dl.figures",
    { id: "site-figures" },
    [...names].slice(0, 4).map((name) => {
      const amount = sumOf(
        selection,
        name === measure ? chosen : inRange.filter(countsIn(run, name)),
      );
      return h(
        "div",
        { "data-measure": name, "data-value": Math.round(amount.value) },
        h("dt", {}, measureTitle(run, name)),
        h(
          "dd",
          {},
          name === measure && !selection.isKnown ? "unknown" : formatWithError(amount, unit),
        ),
      );
    }),
  );
}

/** @param {Selection} selection @param {State} state @param {number} frame @returns {Child[]} */
function siteDetails(selection, state, frame) {
  const { run, siteOf } = selection;
  const [inRange, chosen] = [selection.inRange, selection.chosen].map((samples) =>
    samples.filter((i) => siteOf[i] === frame),
  );
  const samples = chosen.length ? chosen : inRange;
  const { type, retainer: usual } = describe(selection, state, frame, () => samples);
  const retainer = state.under && (+state.under) in run.root ? +state.under : usual;
  const isUnder = (/** @type {number} */ i) =>
    run.root[run.samples.retainer[i]] === run.root[retainer];
  const heldShare = formatShare(
    sumOf(selection, samples.filter(isUnder)).value,
    sumOf(selection, samples).value,
  );
  const [source, answers] = [sourceOf(run, frame), run.answers.get(frame)];
  const findings = run.overview.findings.filter(({ user_sites: sites }) =>
    sites.some((site) => run.sites[site].frame === frame),
  );
  return [
    siteFigures(selection, inRange, chosen),
    findings.map((finding) =>
      h(`div.finding.${finding.kind}`, {}, findingBadge(finding.kind), findingText(finding)),
    ),
    source?.state === "found"
      ? sourceExcerpt(selection, source, frame)
      : h("p.faint", {}, `${fileOf(run, frame)} is not shown. ${whyNoSource(source)}`),
    type && panelSection("Type", h("code", {}, type)),
    retainer >= 0 &&
      panelSection(
        state.under ? `Held by, for ${heldShare} of it` : "Held by",
        retainerPath(run, retainer),
      ),
    neighbourSections(selection, neighboursOf(selection, samples, functionOf(run, frame))),
    samples.length > 0 && [sampleBars(run, samples), ...histograms(selection, samples)],
    answers && scoreSection(answers),
  ];
}

/** @param {Selection} selection @param {string} name @returns {Child[]} */
function functionDetails(selection, name) {
  const neighbours = neighboursOf(selection, selection.chosen, name);
  const share = formatShare(neighbours.total, selection.total.value);
  return [
    h(
      "p",
      {},
      `${measureTitle(selection.run, selection.measure)}: ${share} of the selection is in stacks through this function.`,
    ),
    neighbourSections(selection, neighbours),
  ];
}

/** @param {Selection} selection @param {State} state */
export function detailsPanel(selection, state) {
  const { run } = selection;
  const frame = state.site && run.frames.name[+state.site] !== undefined ? +state.site : -1;
  if (frame < 0 && !state.function) return undefined;
  const name = frame < 0 ? state.function : functionOf(run, frame);
  const exactly = `^${name.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")}$`;
  const closed = { site: "", function: "" };
  return h(
    "aside",
    { id: "details", "aria-label": "Details", tabindex: -1 },
    h(
      "div.bar",
      {},
      h("h2", {}, frame < 0 ? name : positionOf(run, frame)),
      link(".button.push", closed, "Close"),
    ),
    frame >= 0 && h("p.faint.wrapped", {}, name),
    h(
      "div.bar",
      {},
      link(".button", { ...closed, focus: exactly }, "Focus on it"),
      link(".button", { ...closed, ignore: withItem(state.ignore, exactly) }, "Ignore it"),
      link(".button", { ...closed, hide: withItem(state.hide, exactly) }, "Blame its callers"),
    ),
    ...(frame < 0 ? functionDetails(selection, name) : siteDetails(selection, state, frame)),
  );
}
