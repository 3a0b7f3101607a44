// The picture of the Raft lab: its nodes, the messages between them, and their logs.

import { button, redraw } from "./app.js";
import { h } from "./dom.js";
import { along, ring, tag } from "./ring.js";
/** @import { Attributes, View } from "./dom.js" */
/** @import { Point } from "./ring.js" */
/** @import { Lab, LabNode, Message } from "./types.js" */

/** @typedef {(label: string, command: string, possible?: boolean, attributes?: Attributes) => View} Order a button for a lab command */

const shownIndexes = 10;

/** The last index that is shown. It follows the logs' end, unless they have been turned back. */
let until = Infinity;

/**
 * @param {Lab} lab
 * @param {string} whose
 * @param {Order} order
 */
export function bench({ nodes, messages }, whose, order) {
  const sideOf = (/** @type {string} */ name) => nodes.find((n) => n.name === name)?.side;
  const end = Math.max(shownIndexes, ...nodes.map((n) => n.log.at(-1)?.index ?? n.snapshot)), last = Math.min(until, end);
  const indexes = Array.from({ length: shownIndexes }, (_, i) => last - shownIndexes + 1 + i);
  const turnTo = (/** @type {number} */ index) => () => {
    until = index < end ? Math.max(index, shownIndexes) : Infinity;
    redraw();
  };
  return h("section.card.bench", { class: nodes.length > 3 ? "many" : "" },
    h("header", {}, h("h2", {}, "Raft lab ", h("small", {}, whose)),
      end > shownIndexes && [button("◀ Earlier entries", last > shownIndexes && turnTo(last - shownIndexes)), button("Later ▶", last < end && turnTo(last + shownIndexes))]),
    ring("The lab's nodes, and the messages in flight", 620, nodes, (a, b) => (sideOf(a) === sideOf(b) ? {} : { cut: true, label: "✕" }),
      (placeOf) => parcels(messages, placeOf)),
    h("div.logs", {},
      h("div.seat.heading", { "aria-hidden": true }, h("span"), h("span", {}, "vote"), h("span", {}, "timer"), h("div.log", {}, indexes.map((i) => h("span", {}, i))),
        h("span.legend", {}, h("span", {}, h("span.swatch"), "uncommitted"))),
      nodes.map((n) => seat(n, indexes, order))));
}

/** @type {Record<string, string>} */
const shortNames = {
  MsgPreVote: "pre-vote?", MsgPreVoteResp: "pre-vote", MsgVote: "vote?", MsgVoteResp: "vote", MsgApp: "append", MsgAppResp: "ack",
  MsgHeartbeat: "beat", MsgHeartbeatResp: "alive", MsgSnap: "snapshot", MsgProp: "propose", MsgReadIndex: "read?", MsgReadIndexResp: "read",
};

/**
 * Draws one pill for each way that has messages. It names a refusal, or else one that is no heartbeat, if it can.
 * @param {Message[]} messages
 * @param {(name: string) => Point} placeOf
 */
function parcels(messages, placeOf) {
  return [...new Set(messages.map(wayOf))].map((way) => {
    const queued = messages.filter((other) => wayOf(other) === way);
    const m = queued.findLast((other) => other.refused) ?? queued.findLast((other) => !other.type.startsWith("MsgHeartbeat")) ?? queued[0];
    const from = placeOf(m.from), to = placeOf(m.to), at = along(from, to, 0.5), start = along(from, to, 0.1);
    at.y += (Math.round(to.y - from.y) || to.x - from.x) > 0 ? -12 : 12; // The two ways of a wire, one above the other.
    const arrow = "→↘↓↙←↖↑↗"[(Math.round(Math.atan2(to.y - from.y, to.x - from.x) / (Math.PI / 4)) + 8) % 8];
    const name = !m.refused ? shortNames[m.type] ?? m.type : m.type === "MsgAppResp" ? "✕ refused" : `✕ no ${shortNames[m.type]}`;
    return tag(at, `${name}${queued.length > 1 ? ` +${queued.length - 1}` : ""} ${arrow}`, m.refused ? "message refused" : "message", {
      key: m.id, vars: { x: `${at.x}px`, y: `${at.y}px`, "from-x": `${start.x}px`, "from-y": `${start.y}px` },
    });
  });
}

/** @param {Message} m */
const wayOf = (m) => `${m.from} ${m.to}`;

/**
 * @param {LabNode} n
 * @param {number[]} indexes
 * @param {Order} order
 */
function seat(n, indexes, order) {
  const down = n.role === "down";
  const tell = (/** @type {string} */ label, possible = true) =>
    order(label, `${label.toLowerCase()} ${n.name}`, possible, { "aria-label": `${label} ${n.name}` });
  return h("div.seat", { key: n.name, class: down ? "stopped" : "", role: "group", "aria-label": n.name },
    h("strong", {}, n.name), h("span.number", { title: "vote" }, n.vote || "–"), h("span.number", { title: "ticks until it calls an election" }, n.timer || "–"),
    h("ol.log", {}, indexes.map((index) => {
      const entry = n.log.find((e) => e.index === index);
      if (!entry) return h("li.entry.vacant", {}, index <= n.snapshot && h("small", {}, "snap"));
      return h("li.entry", { class: entry.committed ? "" : "uncommitted", title: entry.value }, h("b", {}, entry.value || "–"), h("small", {}, `t${entry.term}${entry.committed ? "" : " ?"}`));
    })),
    h("div.actions", {}, tell(down ? "Restart" : "Crash"), tell("Timeout", n.timer > 0), tell("Isolate")));
}
