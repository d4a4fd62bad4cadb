// Memory over time: what is live by site, or where the resident memory goes. A click or a drag on
// it chooses the time that the other views show.
import {
  RESIDENT_BANDS,
  STRETCHES,
  bandSites,
  liveStack,
  pauseCurve,
  residentStack,
  sizeCurve,
} from "./curves.js";
import { functionOf, positionOf } from "./data.js";
import { h, svg } from "./dom.js";
import { formatSeconds, formatSize, formatTime, percentage, ticksBetween } from "./format.js";
import { remember } from "./selection.js";
import { choice, go, link, openSite } from "./state.js";

/** @typedef {import("./curves.js").Span} Span */
/** @typedef {import("./data.js").Run} Run */
/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./state.js").State} State */
/** @typedef {ReturnType<typeof timelineCurves>} Curves */

const SNAP_STRETCHES = 2; // a peak this near the pointer draws it
const KEY_STEP = 0.02;
const TALLEST_LINE = 3; // times the live bytes

/** @param {number | string} band */
const bandSwatch = (band) => h("i.swatch", { style: `background: var(--band-${band})` });

/** A site's colour on the timeline. @param {Selection} selection @param {number} frame */
export function swatch(selection, frame) {
  const band = bandSites(selection).indexOf(frame);
  return bandSwatch(band < 0 ? "other" : band);
}

/** @param {string} seconds */
const microseconds = (seconds) => Math.round(+seconds * 1e6);

/** @param {number} time */
const secondsOf = (time) => String(Math.round(time) / 1e6);

/** @param {Run} run @param {State} state @returns {Span} */
function spanOf(run, { span }) {
  const [start, end] = span.split(" ").map(microseconds);
  return start >= 0 && end > start ? { start, end } : { start: 0, end: run.duration };
}

/** @param {Selection} selection @param {Span} span @param {boolean} showsResident */
function timelineCurves(selection, span, showsResident) {
  const { run, filtered } = selection;
  const stack = showsResident ? residentStack(run, span) : liveStack(selection, span);
  const colours = stack.tops.map((_, band) =>
    showsResident ? `part-${band}` : band + 1 < stack.tops.length ? band : "other",
  );
  const totals = stack.tops[stack.tops.length - 1];
  // Beside a filtered part of the heap, or a far smaller one, the whole would flatten the picture.
  const kinds = /** @type {const} */ (["heap", "resident"]).filter(
    () => !showsResident && filtered.length === run.count && !run.overview.selection,
  );
  const tallest = TALLEST_LINE * Math.max(...totals);
  const lines = kinds
    .map((kind) => ({ kind, curve: sizeCurve(run, span, kind) }))
    .filter(({ curve }) => curve.some(Boolean) && curve.every((bytes) => bytes <= tallest));
  const top = 1.05 * Math.max(1, ...totals, ...lines.flatMap(({ curve }) => [...curve]));
  return { ...stack, span, colours, lines, totals, top, pauses: pauseCurve(run, span) };
}

/** @param {Float64Array} curve @param {number} top */
const stepPoints = (curve, top) =>
  Array.from(curve, (value, x) => {
    const y = (100 - (100 * value) / top).toFixed(2);
    return `${x},${y} ${x + 1},${y}`;
  }).join(" ");

/** @param {...import("./dom.js").Child} shapes */
const plotPicture = (...shapes) =>
  svg("svg", { viewBox: `0 0 ${STRETCHES} 100`, preserveAspectRatio: "none" }, ...shapes);

/** @param {Float64Array} curve @param {number} top @param {string} fill */
const plotArea = (curve, top, fill) =>
  svg("polygon", {
    points: `0,100 ${stepPoints(curve, top)} ${STRETCHES},100`,
    style: `fill: var(--${fill})`,
  });

/** @param {Curves} curves */
const drawCurves = ({ tops, colours, lines, top }) =>
  plotPicture(
    tops.map((curve, band) => plotArea(curve, top, `band-${colours[band]}`)).reverse(),
    lines.map(({ kind, curve }) =>
      svg("polyline", { class: kind, points: stepPoints(curve, top) }),
    ),
  );

/** @param {number} fraction */
const withinPlot = (fraction) => Math.min(Math.max(fraction, 0), 1);

/** @param {Span} span @param {number} fraction */
const timeAt = ({ start, end }, fraction) => start + withinPlot(fraction) * (end - start);

/** @param {Span} span @param {number} time */
const fractionOf = ({ start, end }, time) => withinPlot((time - start) / (end - start));

/** The stretch under the pointer, or a clearly higher one beside it. @param {Curves} curves @param {number} fraction */
function stretchNear({ totals }, fraction) {
  const under = Math.min(Math.floor(fraction * STRETCHES), STRETCHES - 1);
  let best = under;
  for (let x = under - SNAP_STRETCHES; x <= under + SNAP_STRETCHES; x++) {
    if (totals[x] > Math.max(1.1 * totals[under], totals[best])) best = x;
  }
  return best;
}

/** @param {number} time @returns {Partial<State>} */
const momentAt = (time) => ({ measure: "moment", at: secondsOf(time), from: "", to: "", edge: "" });

/** @param {number} anchor @param {number} edge The end that moves. @returns {Partial<State>} */
const rangeBetween = (anchor, edge) => ({
  measure: "allocated",
  at: "",
  from: secondsOf(Math.min(anchor, edge)),
  to: secondsOf(Math.max(anchor, edge)),
  edge: edge < anchor ? "from" : "",
});

/** @param {HTMLElement} mark @param {number} a @param {number} b */
function placeMark(mark, a, b) {
  mark.hidden = false;
  mark.style.left = percentage(Math.min(a, b));
  mark.style.width = percentage(Math.abs(b - a));
}

/** @param {Curves} curves @param {number} x @param {State} state */
function readoutText({ times, totals, tops, pauses }, x, state) {
  const what = state.plot ? `resident, ${formatSize(tops[0][x])} live` : "live";
  const pause = pauses[x] ? `; a pause of ${formatTime(pauses[x])}` : "";
  return `${formatTime(times[x])}: ${formatSize(totals[x])} ${what}${pause}`;
}

/** @param {HTMLElement} plot @param {State} state @param {Curves} curves */
function followPointer(plot, state, curves) {
  const { span, times, totals } = curves;
  const [dragged, readout] = [h("div.mark", { hidden: true }), h("div.readout", { hidden: true })];
  plot.append(dragged, readout);
  /** @param {PointerEvent} event */
  const fractionAt = ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    return withinPlot((clientX - left) / width);
  };
  let anchor = -1;
  plot.onpointerdown = (event) => {
    if (event.button !== 0) return;
    anchor = fractionAt(event);
    plot.setPointerCapture(event.pointerId);
  };
  plot.onpointermove = (event) => {
    const here = fractionAt(event);
    const x = stretchNear(curves, here);
    readout.dataset.text = readoutText(curves, x, state);
    readout.dataset.value = String(Math.round(totals[x]));
    readout.classList.toggle("flipped", here > 0.6);
    placeMark(readout, fractionOf(span, times[x]), fractionOf(span, times[x]));
    if (anchor >= 0) placeMark(dragged, anchor, here);
  };
  plot.onpointerleave = () => (readout.hidden = true);
  plot.onpointerup = (event) => {
    if (anchor < 0) return;
    const here = fractionAt(event);
    go(
      Math.abs(here - anchor) < 0.004
        ? momentAt(times[stretchNear(curves, here)])
        : rangeBetween(timeAt(span, anchor), timeAt(span, here)),
    );
    anchor = -1;
  };
}

/** The chosen range, or the chosen moment twice. @param {Run} run @param {State} state */
function chosenTimes(run, { at, from, to }) {
  if (!from && !to) return [microseconds(at), microseconds(at)];
  return [microseconds(from), to ? microseconds(to) : run.duration];
}

/** @param {Run} run @param {State} state @param {Span} span @param {KeyboardEvent} event */
function onTimelineKey(run, state, span, { key, shiftKey }) {
  const step = key === "ArrowRight" ? KEY_STEP : key === "ArrowLeft" ? -KEY_STEP : 0;
  if (!step) return;
  const [from, to] = chosenTimes(run, state);
  const [anchor, edge] = state.edge ? [to, from] : [from, to];
  const next = timeAt(span, fractionOf(span, edge) + step);
  go(shiftKey ? rangeBetween(anchor, next) : momentAt(next), Boolean(state.at || state.to));
}

/** @param {Selection} selection @param {State} state @param {Curves} curves */
function timelinePlot({ run, measure }, state, curves) {
  const { span, top } = curves;
  const plot = h(
    "div.plot",
    {
      id: "timeline",
      "data-key": "timeline",
      tabindex: 0,
      role: "group",
      "aria-label": "Memory over time. Arrow keys choose a moment, and with Shift a range.",
      onkeydown: (event) => onTimelineKey(run, state, span, event),
    },
    ticksBetween(0, top, 4).map((y) =>
      h("div.level", { style: `bottom: ${percentage(y / top)}` }, h("span", {}, formatSize(y))),
    ),
    drawCurves(curves),
    ticksBetween(span.start, span.end, 7).map((x) =>
      h(
        "span.tick",
        { style: `left: ${percentage(fractionOf(span, x))}` },
        span.start ? `${secondsOf(x)} s` : x ? formatTime(x) : "0",
      ),
    ),
  );
  if (state.from || state.to || measure === "moment") {
    const [from, to] = chosenTimes(run, state).map((time) => fractionOf(span, time));
    placeMark(plot.appendChild(h("div.mark")), from, to);
  }
  followPointer(plot, state, curves);
  return plot;
}

/** @param {Curves} curves */
function pauseStrip({ pauses }) {
  const longest = Math.max(...pauses);
  if (longest === 0) return undefined;
  return h(
    "div.pauses",
    { id: "pauses", "data-value": longest, title: "The longest pause of the collector" },
    h("span", {}, "pauses"),
    plotPicture(plotArea(pauses, longest, "warm")),
  );
}

/** @param {Selection} selection @param {State} state @param {Span} span */
function zoomButtons({ run, measure }, state, span) {
  const [from, to] = chosenTimes(run, state);
  const middle = measure === "moment" ? from : timeAt(span, 0.5);
  const reach = (span.end - span.start) / 8;
  const closer = to > from ? [from, to] : [middle - reach, middle + reach];
  const within = closer.map((time) => secondsOf(Math.min(Math.max(time, 0), run.duration)));
  return [
    h("button", { "data-key": "zoom", onclick: () => go({ span: within.join(" ") }) }, "Zoom in"),
    state.span && h("button", { onclick: () => go({ span: "" }) }, "Whole run"),
  ];
}

/** @param {Selection} selection @param {Curves} curves */
function siteLegend(selection, { lines }) {
  const { run } = selection;
  return [
    ...bandSites(selection).map((frame) =>
      link(
        ".entry",
        openSite(frame),
        swatch(selection, frame),
        h("code", {}, positionOf(run, frame)),
        h("span.faint", {}, functionOf(run, frame)),
      ),
    ),
    h("span.entry", {}, bandSwatch("other"), "other sites"),
    h(
      "div.row",
      {},
      lines.map(({ kind }) => h("span.entry", {}, h(`i.stroke.${kind}`), `${kind} size`)),
    ),
  ];
}

/** With the size of each band at the highest point. @param {Curves} curves */
function residentLegend({ tops, totals, times }) {
  const highest = Math.max(...totals);
  const x = totals.findLastIndex((total) => total > highest - 1);
  const entries = RESIDENT_BANDS.map(({ label }, band) => {
    const bytes = Math.round(tops[band][x] - (band ? tops[band - 1][x] : 0));
    return h(
      "span.entry",
      { "data-value": bytes },
      bandSwatch(`part-${band}`),
      label,
      h("span.push", {}, formatSize(bytes)),
    );
  });
  return [h("span.faint", {}, `At its highest, at ${formatTime(times[x])}`), ...entries.reverse()];
}

/** @param {Curves} curves */
function pauseLegend({ pauses }) {
  const longest = Math.max(...pauses) / 1e6;
  const mark = h("i.swatch", { style: "background: var(--warm)" });
  return longest > 0 && h("span.entry", {}, mark, `pauses of up to ${formatSeconds(longest)}`);
}

/** @param {Selection} selection @param {State} wanted */
export function timelineView(selection, wanted) {
  const { run } = selection;
  const hasParts = run.heaps.some(({ parts }) => parts);
  const state = hasParts ? wanted : { ...wanted, plot: "" };
  const span = spanOf(run, state);
  const curves = remember(selection.filtered, "curves", [span, state.plot], () =>
    timelineCurves(selection, span, state.plot !== ""),
  );
  const isFiltered = state.plot && selection.filtered.length < run.count;
  return h(
    "section.card.timeline",
    {},
    h(
      "div.bar",
      {},
      hasParts
        ? choice("plot", state.plot, { "": "Live, by site", resident: "Resident" })
        : h("h2", {}, "Live memory over time"),
      h(
        "span.faint.push.hint",
        {},
        isFiltered ? "Filters do not apply here" : "Click for a moment, drag for a range",
      ),
      zoomButtons(selection, state, span),
    ),
    h("div", {}, timelinePlot(selection, state, curves), pauseStrip(curves)),
    h(
      "div.legend",
      { id: "legend" },
      state.plot ? residentLegend(curves) : siteLegend(selection, curves),
      pauseLegend(curves),
    ),
  );
}
