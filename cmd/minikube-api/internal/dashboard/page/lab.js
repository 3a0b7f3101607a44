// The Raft lab. The page keeps the commands so far, and the server replays them for each step.

import { button, call, perform, quote, redraw } from "./app.js";
import { h } from "./dom.js";
import { statement } from "./quorum.js";
import { along, ring, tag } from "./ring.js";
/** @import { Point } from "./ring.js" */
/** @import { Lab, LabNode, Message } from "./types.js" */

const shownIndexes = 10;

/** @type {Lab | undefined} */
let state;
/** The commands that Back has undone, the next last. @type {string[]} */
let undone = [];
/** The timer that steps, while the lab plays. */
let playing = 0;
let typed = "", said = "";
let queue = Promise.resolve();

export async function loadLab() {
  state ??= await call("dashboard/lab", { command: "start 3 0" });
}

/**
 * Runs a command after those already asked for, so that fast clicks build on each other.
 * @param {() => string} choose
 * @param {(before: Lab, command: string) => unknown} then
 */
function step(choose, then) {
  return (queue = queue.then(() => {
    const before = /** @type {Lab} */ (state), command = choose();
    const script = [...before.script, command].slice(1);
    const [, nodes, seed] = before.script[0].split(" ");
    return perform(`minikube-api raft --nodes ${nodes} --seed ${seed} -e ${quote(merged(script).join("; "))}`, async () => {
      state = await call("dashboard/lab", { script: before.script, command }).catch((error) => {
        stop();
        throw error;
      });
      said = /^\s*(help|show|messages)\b/.test(command) ? state?.said ?? "" : "";
      then(before, command);
    });
  }));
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

const act = (/** @type {string} */ command) => step(() => command, () => (undone = []));
const forward = () => step(() => undone.at(-1) ?? "tick", () => undone.pop());

function back() {
  stop();
  return step(() => "back", (before) => undone.push(before.script[before.script.length - 1]));
}

function stop() {
  clearInterval(playing);
  playing = 0;
}

addEventListener("hashchange", stop);

function togglePlaying() {
  if (playing) stop();
  else playing = setInterval(forward, 800);
  redraw();
}

/** @param {SubmitEvent} event */
function submit(event) {
  event.preventDefault();
  if (typed.trim()) act(typed);
  typed = "";
}

/** @param {{target: HTMLInputElement}} event */
function type({ target }) {
  typed = target.value;
  redraw();
}

export function lab() {
  if (!state) return [];
  const { tick, nodes, messages, events, violations, script } = state;
  const sideOf = (/** @type {string} */ name) => nodes.find((n) => n.name === name)?.side;
  const last = Math.max(shownIndexes, ...nodes.map((n) => n.log.at(-1)?.index ?? n.snapshot));
  const indexes = Array.from({ length: shownIndexes }, (_, i) => last - shownIndexes + 1 + i);
  const word = `v${script.filter((command) => command.startsWith("propose")).length + 1}`;
  return [
    h("div.card.toolbar.row", {},
      button("◀ Back", script.length > 1 && back), button("Step ▶", forward, { class: "primary", title: undone.at(-1) ?? "tick" }),
      button(playing ? "Stop" : "Play", togglePlaying), h("strong.tick", {}, `tick ${tick}`),
      button("Deliver all", messages.length > 0 && (() => act("deliver"))),
      button(`Propose ${word}`, nodes.some((n) => n.role === "leader") && (() => act(`propose ${word}`))),
      button("Heal", nodes.some((n) => n.side !== nodes[0].side) && (() => act("heal"))),
      h("form", { onsubmit: submit }, h("input", { placeholder: "Any lab command, or help", "aria-label": "A lab command", value: typed, spellcheck: false, oninput: type })),
      [3, 5].map((n) => button(`New lab of ${n}`, () => act(`start ${n} 0`)))),
    violations.length > 0 && statement("bad", "Safety broken", violations.join(" ")),
    h("section.card.bench", { class: nodes.length > 3 ? "many" : "" },
      h("header", {}, h("h2", {}, "Raft lab ", h("small", {}, "a cluster of its own, which moves only when you say so"))),
      ring("The lab's nodes, and the messages in flight", 620, nodes, (a, b) => (sideOf(a) === sideOf(b) ? {} : { cut: true, label: "✕" }),
        (placeOf) => parcels(messages, placeOf)),
      h("div.logs", {},
        h("div.seat.heading", { "aria-hidden": true }, h("span"), h("span", {}, "vote"), h("span", {}, "timer"), h("div.log", {}, indexes.map((i) => h("span", {}, i))),
          h("span.legend", {}, h("span", {}, h("span.swatch"), "uncommitted"))),
        nodes.map((n) => seat(n, indexes)))),
    h("section.card.flight", {},
      h("header", {}, h("h2", {}, "In flight")),
      messages.length === 0 && h("p.empty", {}, "No message is on its way."),
      h("ul.scroll", {}, messages.map((m) => h("li.row", { key: m.id }, h("b", {}, `${m.from} → ${m.to}`), h("span.name", { title: m.text }, m.text),
        button("Deliver", () => act(`deliver ${m.id}`), { "aria-label": `Deliver message ${m.id}` }),
        button("Drop", () => act(`drop ${m.id}`), { "aria-label": `Drop message ${m.id}` }))))),
    h("section.card.events", {},
      h("header", {}, h("h2", {}, "What happened ", h("small", {}, "newest first"))),
      h("div.scroll", { tabindex: 0, role: "region", "aria-label": "What happened" },
        said && h("pre.box", {}, said),
        events.length === 0 && !said && h("p.empty", {}, "Step until a timer runs out, or press a node's Timeout."),
        h("ol", {}, events.toReversed().map((e) => h("li", { class: e.tick === tick ? "fresh" : "" }, h("span.number.muted", {}, `t=${e.tick}`), h("span", {}, e.text)))))),
  ];
}

/** @type {Record<string, string>} */
const shortNames = {
  MsgPreVote: "pre-vote?", MsgPreVoteResp: "pre-vote", MsgVote: "vote?", MsgVoteResp: "vote", MsgApp: "append", MsgAppResp: "ack",
  MsgHeartbeat: "beat", MsgHeartbeatResp: "alive", MsgSnap: "snapshot", MsgProp: "propose", MsgReadIndex: "read?", MsgReadIndexResp: "read",
};

/**
 * Draws one pill for each way that has messages. It names one that is no heartbeat, if it can.
 * @param {Message[]} messages
 * @param {(name: string) => Point} placeOf
 */
function parcels(messages, placeOf) {
  return [...new Set(messages.map(wayOf))].map((way) => {
    const queued = messages.filter((other) => wayOf(other) === way);
    const m = queued.findLast((other) => !other.type.startsWith("MsgHeartbeat")) ?? queued[0];
    const from = placeOf(m.from), to = placeOf(m.to), at = along(from, to, 0.5), start = along(from, to, 0.1);
    at.y += (Math.round(to.y - from.y) || to.x - from.x) > 0 ? -12 : 12; // The two ways of a wire, one above the other.
    const arrow = "→↘↓↙←↖↑↗"[(Math.round(Math.atan2(to.y - from.y, to.x - from.x) / (Math.PI / 4)) + 8) % 8];
    return tag(at, `${shortNames[m.type] ?? m.type}${queued.length > 1 ? ` +${queued.length - 1}` : ""} ${arrow}`, "message", {
      key: m.id, vars: { x: `${at.x}px`, y: `${at.y}px`, "from-x": `${start.x}px`, "from-y": `${start.y}px` },
    });
  });
}

/** @param {Message} m */
const wayOf = (m) => `${m.from} ${m.to}`;

/**
 * @param {LabNode} n
 * @param {number[]} indexes
 */
function seat(n, indexes) {
  const down = n.role === "down";
  const order = (/** @type {string} */ label, /** @type {string} */ verb, possible = true) =>
    button(label, possible && (() => act(`${verb} ${n.name}`)), { "aria-label": `${label} ${n.name}` });
  return h("div.seat", { key: n.name, class: down ? "stopped" : "", role: "group", "aria-label": n.name },
    h("strong", {}, n.name), h("span.number", { title: "vote" }, n.vote || "–"), h("span.number", { title: "ticks until it calls an election" }, n.timer || "–"),
    h("ol.log", {}, indexes.map((index) => {
      const entry = n.log.find((e) => e.index === index);
      if (!entry) return h("li.entry.vacant", {}, index <= n.snapshot && h("small", {}, "snap"));
      return h("li.entry", { class: entry.committed ? "" : "uncommitted", title: entry.value }, h("b", {}, entry.value || "–"), h("small", {}, `t${entry.term}${entry.committed ? "" : " ?"}`));
    })),
    h("div.actions", {}, down ? order("Restart", "restart") : order("Crash", "crash"), order("Timeout", "timeout", n.timer > 0), order("Isolate", "partition")));
}
