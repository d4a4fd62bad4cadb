// Live memory over time, stacked by site. Dragging on it chooses the time that other views show.
import { Flag, functionOf, positionOf } from "./data.js";
import { h, svg } from "./dom.js";
import { formatSize, formatTime, percentage, shortFunction, ticksUpTo } from "./format.js";
import { remember } from "./selection.js";
import { choice, go, link } from "./state.js";

/** @typedef {import("./data.js").Run} Run */
/** @typedef {import("./selection.js").Selection} Selection */
/** @typedef {import("./state.js").State} State */

const STRETCHES = 400;
const BANDS = 6; // sites with a colour of their own

/** The sites that hold the most over time. @param {Selection} selection @returns {number[]} */
export function bandSites({ run, filtered, siteOf }) {
  return remember(filtered, "bands", 0, () => {
    const areas = new Float64Array(run.frames.name.length);
    for (const i of filtered) areas[siteOf[i]] += run.samples.bytes[i] * (run.samples.life[i] + 1);
    const least = areas.reduce((a, b) => a + b, 0) / 200;
    const sites = [...areas.keys()].filter((frame) => areas[frame] > least);
    return sites.sort((a, b) => areas[b] - areas[a]).slice(0, BANDS);
  });
}

/** A site's colour on the timeline. @param {Selection} selection @param {number} frame */
export function swatch(selection, frame) {
  const band = bandSites(selection).indexOf(frame);
  return h("i.swatch", { style: `background: var(--band-${band < 0 ? "other" : band})` });
}

/** The top edge of each band, from the lowest up. @param {Selection} selection */
function stackedCurves(selection) {
  const { run, filtered, siteOf } = selection;
  const { born, life, bytes, flags } = run.samples;
  const sites = bandSites(selection);
  const curves = [...sites, -1].map(() => new Float64Array(STRETCHES + 2));
  const scale = STRETCHES / run.duration;
  for (const i of filtered) {
    const curve = curves[sites.indexOf(siteOf[i])] ?? curves[sites.length];
    const died = Math.min(Math.ceil((born[i] + life[i]) * scale), STRETCHES);
    curve[Math.min(Math.ceil(born[i] * scale), STRETCHES)] += bytes[i];
    curve[died + (flags[i] & Flag.survived ? 1 : 0)] -= bytes[i];
  }
  return curves.map((curve, band) => {
    for (let x = 0, live = 0; x <= STRETCHES; x++) {
      live += curve[x];
      curve[x] = Math.max(live, 0) + (band ? curves[band - 1][x] : 0);
    }
    return curve.subarray(0, STRETCHES + 1);
  });
}

/** Heap or resident size, summed over processes. @param {Run} run @param {"heap" | "resident"} kind */
function sizeCurve(run, kind) {
  const curve = new Float64Array(STRETCHES + 1);
  for (const { time, end, [kind]: sizes } of run.heaps) {
    for (let x = 0, point = -1; x <= STRETCHES && (x * run.duration) / STRETCHES <= end + 1; x++) {
      const now = (x * run.duration) / STRETCHES;
      while (time[point + 1] <= now) point++;
      const slope = (sizes[point + 1] - sizes[point]) / (time[point + 1] - time[point]) || 0;
      curve[x] += point < 0 ? 0 : sizes[point] + slope * (now - time[point]);
    }
  }
  return curve;
}

/** @param {Selection} selection */
function timelineCurves(selection) {
  const { run, filtered } = selection;
  const bands = stackedCurves(selection);
  // Beside a filtered part of the heap, the size of the whole would only flatten the picture.
  const kinds = /** @type {const} */ (["heap", "resident"]).filter(
    () => filtered.length === run.count,
  );
  const lines = kinds
    .map((kind) => ({ kind, curve: sizeCurve(run, kind) }))
    .filter(({ curve }) => curve.some(Boolean));
  const top =
    1.05 * Math.max(1, ...bands[bands.length - 1], ...lines.flatMap(({ curve }) => [...curve]));
  return { bands, lines, top };
}

/** @param {ReturnType<typeof timelineCurves>} curves */
function drawCurves({ bands, lines, top }) {
  /** @param {Float64Array} curve */
  const points = (curve) =>
    Array.from(curve, (y, x) => `${x},${(100 - (100 * y) / top).toFixed(2)}`).join(" ");
  const areas = bands.map((curve, band) =>
    svg("polygon", {
      points: `0,100 ${points(curve)} ${STRETCHES},100`,
      style: `fill: var(--band-${band === bands.length - 1 ? "other" : band})`,
    }),
  );
  return svg(
    "svg",
    { viewBox: `0 0 ${STRETCHES} 100`, preserveAspectRatio: "none" },
    areas.reverse(),
    lines.map(({ kind, curve }) => svg("polyline", { class: kind, points: points(curve) })),
  );
}

/** @param {Run} run @param {number} fraction */
const secondsAt = (run, fraction) => String(Math.round(fraction * run.duration) / 1e6);

/** @param {Run} run @param {number} fraction @returns {Partial<State>} */
const momentAt = (run, fraction) => ({
  measure: "moment",
  at: secondsAt(run, fraction),
  from: "",
  to: "",
});

/** @param {Run} run @param {number} a @param {number} b @returns {Partial<State>} */
function rangeBetween(run, a, b) {
  const [from, to] = [Math.min(a, b), Math.max(a, b)].map((fraction) => secondsAt(run, fraction));
  return { measure: "allocated", at: "", from, to };
}

/** @param {HTMLElement} mark @param {number} a @param {number} b */
function placeMark(mark, a, b) {
  mark.hidden = false;
  mark.style.left = percentage(Math.min(a, b));
  mark.style.width = percentage(Math.abs(b - a));
}

/** @param {number} fraction */
const withinPlot = (fraction) => Math.min(Math.max(fraction, 0), 1);

/** @param {HTMLElement} plot @param {Run} run @param {State} state @param {Float64Array} live */
function followPointer(plot, run, state, live) {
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
    const bytes = formatSize(live[Math.round(here * STRETCHES)]);
    readout.dataset.text = `${formatTime(here * run.duration)}: ${bytes} live`;
    readout.classList.toggle("flipped", here > 0.8);
    placeMark(readout, here, here);
    if (anchor >= 0) placeMark(dragged, state.drag ? here : anchor, here);
  };
  plot.onpointerleave = () => (readout.hidden = true);
  plot.onpointerup = (event) => {
    if (anchor < 0) return;
    const here = fractionAt(event);
    const isMoment = state.drag || Math.abs(here - anchor) < 0.004;
    go(isMoment ? momentAt(run, here) : rangeBetween(run, anchor, here));
    anchor = -1;
  };
}

/** @param {Selection} selection @param {State} state @param {ReturnType<typeof timelineCurves>} curves */
function timelinePlot({ run, measure }, state, curves) {
  /** @param {string} seconds */
  const fractionOf = (seconds) => withinPlot((+seconds * 1e6) / run.duration);
  const [at, from, to] = [
    fractionOf(state.at),
    fractionOf(state.from),
    state.to ? fractionOf(state.to) : 1,
  ];
  const hasRange = Boolean(state.from || state.to);
  /** @param {KeyboardEvent} event */
  const onkeydown = ({ key, shiftKey }) => {
    const step = key === "ArrowRight" ? 0.02 : key === "ArrowLeft" ? -0.02 : 0;
    const [anchor, edge] = hasRange ? [from, to] : [at, at];
    const next = withinPlot(edge + step);
    if (step)
      go(
        shiftKey ? rangeBetween(run, anchor, next) : momentAt(run, next),
        hasRange || state.at !== "",
      );
  };
  const plot = h(
    "div.plot",
    {
      id: "timeline",
      "data-key": "timeline",
      tabindex: 0,
      role: "group",
      "aria-label": "Live memory over time. Arrow keys choose a moment, and with Shift a range.",
      onkeydown,
    },
    ticksUpTo(curves.top, 4).map((y) =>
      h(
        "div.level",
        { style: `bottom: ${percentage(y / curves.top)}` },
        h("span", {}, formatSize(y)),
      ),
    ),
    drawCurves(curves),
    ticksUpTo(run.duration, 9).map((x) =>
      h("span.tick", { style: `left: ${percentage(x / run.duration)}` }, x ? formatTime(x) : "0"),
    ),
  );
  if (hasRange) placeMark(plot.appendChild(h("div.mark")), from, to);
  if (measure === "moment") placeMark(plot.appendChild(h("div.mark")), at, at);
  followPointer(plot, run, state, curves.bands[curves.bands.length - 1]);
  return plot;
}

/** @param {Selection} selection @param {State} state */
export function timelineView(selection, state) {
  const { run } = selection;
  const curves = remember(selection.filtered, "curves", 0, () => timelineCurves(selection));
  const sites = bandSites(selection).map((frame) =>
    link(
      ".entry",
      { site: String(frame), function: "" },
      swatch(selection, frame),
      h("code", {}, positionOf(run, frame)),
      h("span.faint", {}, shortFunction(functionOf(run, frame))),
    ),
  );
  const lines = curves.lines.map(({ kind }) =>
    h("span.entry", {}, h(`i.stroke.${kind}`), `${kind} size`),
  );
  return h(
    "section.card.timeline",
    {},
    h(
      "div.bar",
      {},
      h("h2", {}, "Live memory over time"),
      h("span.faint.push", {}, "Drag to choose"),
      choice("drag", state.drag, { "": "Allocated during", moment: "Live at" }),
    ),
    timelinePlot(selection, state, curves),
    h(
      "div.legend",
      {},
      sites,
      h("span.entry", {}, swatch(selection, -1), "other sites"),
      h("div.row", {}, lines),
    ),
  );
}
