// The last minutes in figures, with the faults and elections marked.

import { choose, chosen } from "./address.js";
import { button, redraw } from "./app.js";
import { h } from "./dom.js";
import { call } from "./server.js";
import { clock, duration } from "./words.js";
/** @import { Figures, Line, Overview, Second } from "./types.js" */

/** @typedef {{name: string, value: (second: Second) => number | undefined}} Series */

const width = 540, height = 280, left = 66, right = 14, top = 26, bottom = 24, pinWidth = 22;

/** @type {Figures} */
let figures = { seconds: [], turns: [] };
/** The largest member's database, in megabytes, by the second. Only an open page samples it. @type {Map<number, number>} */
const sizes = new Map();

export async function loadCharts() {
  figures = await call("trace/figures");
}

/** @param {Overview} overview */
export function noteSize({ etcd, time }) {
  const now = Math.floor(Date.parse(time) / 1000);
  if (etcd) sizes.set(now, Math.max(...etcd.members.map((m) => m.databaseBytes)) / 1e6);
  for (const second of sizes.keys()) if (second < now - 300) sizes.delete(second);
}

export function charts() {
  const span = chosen("span") === "300" ? 300 : 60, seconds = figures.seconds.slice(-span);
  if (seconds.length === 0) return h("p.empty", {}, "Loading…");
  const turns = figures.turns.filter((turn) => Date.parse(turn.time) / 1000 >= seconds[0].unix).reverse();
  const plain = (/** @type {number} */ n) => String(Number(n.toPrecision(3)));
  const draw = (/** @type {string} */ title, /** @type {string} */ note, /** @type {(n: number) => string} */ format, /** @type {Series[]} */ ...series) =>
    chart(title, note, format, series, seconds, turns);
  const spanButton = (/** @type {string} */ label, /** @type {number} */ length) =>
    button(label, () => { choose({ span: String(length) }); redraw(); }, { "aria-pressed": span === length });
  return [
    draw("Writes", "a second, renewals included", plain, { name: "stored", value: (s) => s.writes }),
    draw("Latency", "of the writes", duration,
      { name: "median", value: (s) => s.median || undefined }, { name: "slowest", value: (s) => s.slowest || undefined }),
    draw("Errors", "a second", plain, { name: "failed (5xx, 429)", value: (s) => s.failed }, { name: "refused (4xx)", value: (s) => s.refused }),
    draw("Database", "while this page is open", (n) => `${plain(n)} MB`, { name: "size", value: (s) => sizes.get(s.unix) ?? sizes.get(s.unix - 1) }),
    h("section.card.turns", {},
      h("header", {}, h("h2", {}, "Marks"), spanButton("1 min", 60), spanButton("5 min", 300)),
      turns.length === 0 && h("p.empty", {}, "No fault or election in this time."),
      h("ol.scroll", {}, turns.map((turn, i) => h("li", { key: turn.number, class: toneOf(turn) },
        h("span.pin", {}, i + 1), h("time.muted", {}, clock(turn.time)), h("span", {}, turn.text))))),
  ];
}

/** @param {Line} turn */
const toneOf = (turn) => (turn.repair ? "repair" : turn.kind);

/**
 * Returns a round number, which halves well, that is no less than n.
 * @param {number} n
 */
function ceiling(n) {
  const unit = 10 ** Math.floor(Math.log10(n || 1));
  return ([2, 4, 6, 8].find((step) => step * unit >= n) ?? 10) * unit;
}

/**
 * @param {string} title
 * @param {string} note
 * @param {(n: number) => string} format
 * @param {Series[]} series
 * @param {Second[]} seconds
 * @param {Line[]} turns
 */
function chart(title, note, format, series, seconds, turns) {
  const most = ceiling(Math.max(...series.flatMap((s) => seconds.map((second) => s.value(second) ?? 0))));
  const x = (/** @type {number} */ unix) => left + (width - left - right) * Math.min((unix - seconds[0].unix) / seconds.length, 1);
  const y = (/** @type {number} */ value) => height - bottom - ((height - top - bottom) * value) / most;
  // A second's figure is drawn at its middle, and a second without one breaks the line.
  const path = (/** @type {Series} */ s) => seconds.map((second, i) => {
    const value = s.value(second), joined = i > 0 && s.value(seconds[i - 1]) !== undefined;
    return value === undefined ? "" : `${joined ? "L" : "M"}${x(second.unix + 0.5).toFixed(1)} ${y(value).toFixed(1)}h0`;
  }).join("");
  const now = (/** @type {Series} */ s) => {
    const value = s.value(seconds[seconds.length - 1]);
    return value === undefined ? "–" : format(value);
  };
  let pinned = -Infinity;
  return h("section.card.chart", {},
    h("header", {}, h("h2", {}, `${title} `, h("small", {}, note)),
      series.map((s, i) => h("span.key", { class: `series-${i}` }, `${s.name} `, h("b", {}, now(s))))),
    h("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${title}, on a scale up to ${format(most)}` },
      [0, most / 2, most].map((value) => [
        h("line.grid", { x1: left, x2: width - right, y1: y(value), y2: y(value) }),
        h("text.axis.end", { x: left - 8, y: y(value) + 4 }, format(value))]),
      h("text.axis", { x: left, y: height - 5 }, clock(seconds[0].unix * 1000)),
      h("text.axis.end", { x: width - right, y: height - 5 }, "now"),
      turns.map((turn, i) => {
        const at = x(Date.parse(turn.time) / 1000);
        // Every turn has its line. One that is too near the last pin goes without a number.
        const numbered = at >= pinned + pinWidth;
        if (numbered) pinned = at;
        return h("g.turn", { key: turn.number, class: toneOf(turn) }, h("title", {}, turn.text), h("path", { d: `M${at} ${height - bottom}V${numbered ? 19 : top}` }),
          numbered && [h("circle", { cx: at, cy: 10, r: 10 }), h("text", { x: at, y: 14 }, i + 1)]);
      }),
      series.map((s, i) => h("path.series", { class: `series-${i}`, d: path(s) }))));
}
