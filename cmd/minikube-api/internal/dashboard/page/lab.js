// The Raft lab. The page keeps the commands so far, and the server replays them for each step.

import { button, redraw, statement } from "./app.js";
import { bench } from "./bench.js";
import { control, perform } from "./commands.js";
import { h } from "./dom.js";
import { call, reason } from "./server.js";
import { quote } from "./words.js";
/** @import { Lab, Overview } from "./types.js" */

/** @type {Lab | undefined} */
let state;
/** The page shows a lesson's lab, if there is one, until it is given a command of its own. */
let following = true;
/** The timer that steps, while the lab plays. */
let playing = 0;
/** What is being typed, and what came of the last line that was. They outlast the steps of Play. */
let typed = "", said = "", refusal = "";
let queue = Promise.resolve();

/** @param {Overview} o */
export async function loadLab(o) {
  if (following && o.lab) state = o.lab;
  else if (control.live) state ??= await call("dashboard/lab", { command: "start 3 0" });
}

/**
 * Runs a command after those already asked for, so that fast clicks build on each other.
 * @param {string} command
 */
function act(command, wasTyped = false) {
  following = false;
  queue = queue.then(() => {
    const { script } = /** @type {Lab} */ (state), [, nodes, seed] = script[0].split(" ");
    return perform(`minikube-api raft --nodes ${nodes} --seed ${seed} -e ${quote(merged([...script.slice(1), command]).join("; "))}`, async () => {
      try {
        state = await call("dashboard/lab", { script, command });
      } catch (error) {
        refusal = `${command}: ${reason(error)}`;
        stop();
        throw error;
      }
      if (wasTyped || !playing) [said, refusal] = [/^\s*(help|show|messages)\b/.test(command) ? state?.said ?? "" : "", ""];
    });
  });
}

/**
 * Writes each run of ticks as one command.
 * @param {string[]} script
 */
function merged(script) {
  /** @type {(string | number)[]} */
  const runs = [];
  for (const command of script) {
    const last = runs.at(-1);
    if (command === "tick" && typeof last === "number" && last < 1000) runs[runs.length - 1] = last + 1;
    else runs.push(command === "tick" ? 1 : command);
  }
  return runs.map((run) => (typeof run === "number" ? `tick ${run}` : run));
}

function stop() {
  clearInterval(playing);
  playing = 0;
}

addEventListener("hashchange", stop);

function togglePlaying() {
  if (playing) stop();
  else playing = setInterval(() => act("tick"), 800);
  redraw();
}

function back() {
  stop();
  act("back");
}

function follow() {
  stop();
  following = true;
}

/** @param {SubmitEvent} event */
function submit(event) {
  event.preventDefault();
  if (typed.trim()) act(typed, true);
  typed = "";
}

/** @param {{target: HTMLInputElement}} event */
function type({ target }) {
  typed = target.value;
  redraw();
}

/**
 * @param {string} label
 * @param {string} command
 * @param {boolean} possible
 */
const order = (label, command, possible = true, attributes = {}) => button(label, control.live && possible && (() => act(command)), attributes);

/** @param {Overview} o */
export function lab(o) {
  if (following && o.lab) state = o.lab;
  if (!state) return h("p.empty", {}, control.live ? "Loading…" : "The lab had not been used yet.");
  const { tick, nodes, violations, script } = state;
  const word = `v${script.filter((command) => command.startsWith("propose")).length + 1}`;
  const whose = o.lab ? (following ? "as the lesson has left it" : "yours, and no longer the lesson's")
    : o.lesson && !o.hasCluster ? "this lesson has no cluster, and has not used the lab so far" : "a cluster of its own, which moves only when you say so";
  return [
    h("div.card.toolbar.row", {},
      button("◀ Back", control.live && script.length > 1 && back), order("Step ▶", "tick", true, { class: "primary" }),
      button(playing ? "Stop" : "Play", control.live && togglePlaying), h("strong.tick", {}, `tick ${tick}`),
      order("Deliver all", "deliver", state.messages.length > 0),
      order(`Propose ${word}`, `propose ${word}`, nodes.some((n) => n.role === "leader")),
      order("Heal", "heal", nodes.some((n) => n.side !== nodes[0].side)),
      h("form", { onsubmit: submit }, h("input", { placeholder: "Any lab command, or help", "aria-label": "A lab command", value: typed, spellcheck: false, oninput: type })),
      [3, 5].map((n) => order(`New lab of ${n}`, `start ${n} 0`)),
      o.lab && !following && button("Follow the lesson", follow, { class: "primary" }),
      refusal && h("p.refusal.bad", { role: "alert" }, `✕ ${refusal}`)),
    violations.length > 0 && statement("bad", "Safety broken", violations.join(" ")),
    bench(state, whose, order),
    inFlight(state),
    happenings(state),
  ];
}

/** @param {Lab} lab */
function inFlight({ nodes, messages }) {
  const preVoting = nodes.some((n) => n.role === "pre-candidate") || messages.some((m) => m.type.startsWith("MsgPreVote"));
  return h("section.card.flight", {},
    h("header", {}, h("h2", {}, "In flight")),
    preVoting && h("p.box.aside", {}, h("b", {}, "PreVote. "), "Before a node raises its term, it asks whether it could win. The answers bind nobody, " +
      "so a node that was cut off cannot depose a good leader when it comes back."),
    messages.length === 0 && h("p.empty", {}, "No message is on its way."),
    h("ul.scroll", {}, messages.map((m) => h("li.row", { key: m.id, class: m.refused ? "refused" : "" }, h("b", {}, `${m.from} → ${m.to}`),
      h("span.name", {}, m.refused && "✕ ", m.text, m.why && h("span.muted", {}, `: ${m.why}`)),
      order("Deliver", `deliver ${m.id}`, true, { "aria-label": `Deliver message ${m.id}` }),
      order("Drop", `drop ${m.id}`, true, { "aria-label": `Drop message ${m.id}` })))));
}

/** @param {Lab} lab */
function happenings({ tick, events }) {
  return h("section.card.events", {},
    h("header", {}, h("h2", {}, "What happened ", h("small", {}, "newest first"))),
    h("div.scroll", { tabindex: 0, role: "region", "aria-label": "What happened" },
      said && h("pre.box", {}, said),
      events.length === 0 && !said && h("p.empty", {}, "Step until a timer runs out, or press a node's Timeout."),
      h("ol", {}, events.toReversed().map((e) => h("li", { class: e.refused ? "refused" : e.tick === tick ? "fresh" : "" },
        h("span.number.muted", {}, `t=${e.tick}`), h("span", {}, e.refused && "✕ ", e.text, e.why && `: ${e.why}`))))));
}
