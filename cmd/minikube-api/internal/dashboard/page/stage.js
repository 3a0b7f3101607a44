// A run of chaos in front of an audience: what is about to break, the count of writes, and the verdict.

import { commandButton } from "./commands.js";
import { h } from "./dom.js";
import { call } from "./server.js";
/** @import { Line, Overview, Run, Tally, Verdict } from "./types.js" */

const width = 720, height = 64, axis = 50;

/** Those of the schedule, and those made by hand. @type {Line[]} */
let faults = [];

/** @param {Overview} o */
export async function loadStage({ run }) {
  if (run) faults = (await call("trace/list", { turns: true })).lines.filter((/** @type {Line} */ l) => l.kind === "fault" && !l.repair);
}

/** @param {Run} run */
export function stage(run) {
  const over = run.phase === "over";
  return h("section.card.banner.stage", { "aria-label": "The run" },
    h("header", {}, h("p.caption", { role: "status", class: !over ? "" : run.passed ? "good" : "bad" }, caption(run)), !over && controls(run)),
    run.tally && h("div.row", {}, counts(run.tally), drawing(run.tally)),
    run.verdicts && h("details", {}, h("summary", {}, "The checks"), h("ul", {}, run.verdicts.map(verdict))));
}

/** @param {Run} run */
function caption({ phase, caption: step, coming, headline }) {
  if (phase === "over") return headline?.join(" ") ?? "The run ended without a verdict. The terminal says why.";
  if (phase === "checking") return "Healing the cluster, and checking every answer that it gave…";
  if (phase === "waiting") return "No fault falls until you press Start, or break something yourself.";
  return `${phase === "paused" ? "Paused. " : ""}${step && (coming ? "Next: " : "Just now: ")}${step}`;
}

/** @param {Run} run */
function controls({ phase, slowdown }) {
  const order = (/** @type {string} */ label, /** @type {string} */ words, /** @type {object} */ pace, attributes = {}) =>
    commandButton(label, `minikube-api chaos ${words}`, phase !== "checking" && (() => call("chaos/pace", pace)), attributes);
  return [
    phase === "striking" ? order("Pause", "pause", { phase: "paused" }, { "aria-label": "Pause the faults" })
      : order(phase === "paused" ? "Go on" : "Start", "start", { phase: "striking" }, { class: "primary", "aria-label": "Start the faults" }),
    [1, 2, 4].map((times) => order(times > 1 ? `${times}× slower` : "Full speed", `slow ${times}`, { slowdown: times }, { "aria-pressed": slowdown === times })),
    order("Finish", "finish", { phase: "checking" }),
  ];
}

/** @param {Tally} tally */
function counts({ acknowledged, checked, lost }) {
  return h("div.tally", {},
    h("span", {}, h("b", {}, acknowledged.toLocaleString("en")), " acknowledged"),
    h("span", { title: "looked for in a list that was read afterwards" }, h("b", {}, checked.toLocaleString("en")), " checked"),
    h("span", { class: lost > 0 ? "bad" : "good" }, h("b", {}, lost), " lost"));
}

/**
 * The writes of each moment as a bar, over the faults and outages of that moment.
 * @param {Tally} t
 */
function drawing(t) {
  const x = (/** @type {number} */ nanoseconds) => (width * nanoseconds) / (t.tookNanoseconds || 1), most = Math.max(1, ...t.columns);
  const struck = faults.map((fault) => ({ ...fault, at: x((Date.parse(fault.time) - Date.parse(t.began)) * 1e6) })).filter(({ at }) => at >= 0 && at <= width);
  const label = `Acknowledged writes over ${Math.round(t.tookNanoseconds / 1e9)} s. ▲ is a fault, and red a time with no write.`;
  return h("figure", {},
    h("svg", { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", role: "img", "aria-label": label },
      t.outages.map((outage) => h("rect.outage", { x: x(outage.fromNanoseconds), width: x(outage.tookNanoseconds), height: axis })),
      t.columns.map((writes, i) =>
        h("rect.writes", { x: x(i * t.widthNanoseconds), width: 0.85 * x(t.widthNanoseconds), y: axis * (1 - writes / most), height: (axis * writes) / most })),
      struck.map((fault) => h("path.strike", { key: fault.number, d: `M${fault.at} ${axis + 2}l4 11h-8z` }, h("title", {}, fault.text)))),
    h("figcaption.muted", {}, label));
}

/** @param {Verdict} v */
function verdict({ claim, counts: figures, skipped, violations }) {
  const [tone, word] = skipped ? ["muted", "– not checked:"] : violations.length > 0 ? ["bad", "✕ FAILED:"] : ["good", "✓"];
  return h("li", {}, h("b", { class: tone }, `${word} ${claim} `), h("span.muted", {}, figures), violations.map((text) => h("p.bad", {}, text)));
}
