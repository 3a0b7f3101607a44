// What the nodes really run.

import { button, count, faultButton, objectLink, refresh, searchBox } from "./app.js";
import { revisionMark } from "./desired.js";
import { h } from "./dom.js";
import { answeredBy, services } from "./traffic.js";
/** @import { Machine, Overview, Pod } from "./types.js" */

/** What the server is to give in detail. */
export const focus = { match: "", node: "" };

/** @type {Record<string, string>} */
const signs = { ready: "●", starting: "◐", failing: "▲", ending: "▽", missing: "✕" };

/** Past this many nodes, each is a small tile. */
const mostCards = 6;

/** @param {Overview} o */
export function actual(o) {
  const opened = o.nodes.find((n) => n.name === focus.node);
  // A filter that leaves few Pods leaves only their nodes.
  const nodes = opened ? [opened] : o.nodes.filter((n) => !focus.match || o.crowded || n.pods.length > 0 || n.name.includes(focus.match));
  const dense = nodes.length > mostCards;
  return h("section.card.actual", {},
    h("header", {}, h("h2", {}, "Actual ", h("small", {}, "what the nodes run")),
      searchBox("Filter by name", focus.match, (text) => (focus.match = text)),
      h("span.badge.good", {}, `${count(o.running, "Pod")} running`)),
    services(o),
    h("div.scroll", { key: focus.node },
      nodes.length === 0 && h("p.empty", {}, o.nodes.length === 0 ? "This cluster has no nodes." : "No Pod has such a name."),
      nodes.length > 0 && h("div.nodes", { class: dense ? "dense" : "" }, nodes.map((n) => (dense ? tile(n) : card(n, o.crowded))))));
}

/**
 * Shows one node alone, or all again. The button that was pressed goes away, so the focus moves to its counterpart.
 * @param {string} name
 */
function toggle(name) {
  focus.node = focus.node ? "" : name;
  refresh();
  const counterpart = document.querySelector(`[data-opens="${CSS.escape(name)}"]`);
  if (counterpart instanceof HTMLElement) counterpart.focus();
}

/** @param {Machine} n */
const isOff = (n) => n.simulated && !n.on;

/** @param {Machine} n */
const notes = (n) => [
  isOff(n) && "✕ off", !n.simulated && "not simulated", (isOff(n) || n.stored !== "Ready") && `etcd: ${n.stored || "no Node"}`,
].filter(Boolean).join("; ");

/** @param {Machine} n */
function tile(n) {
  const label = [n.name, notes(n), ...Object.entries(n.counts).map(([state, pods]) => `${pods} ${state}`)].filter(Boolean).join(", ");
  const attributes = { title: label, "aria-label": label, "data-node": n.name, "data-opens": n.name, onclick: () => toggle(n.name) };
  return h("button.node", { key: n.name, class: isOff(n) ? "off" : "", ...attributes }, h("b.name", {}, n.name), counts(n, false));
}

/**
 * @param {Machine} n
 * @param {boolean} crowded
 */
function card(n, crowded) {
  const opened = focus.node === n.name;
  return h("div.box.node", { key: n.name, class: isOff(n) ? "off" : "", "data-node": n.name },
    h("div.row", {},
      opened && button("◀ All nodes", () => toggle(n.name), { "data-opens": n.name }),
      h("strong.name", {}, n.name),
      n.simulated && (n.on ? faultButton("Stop", "node/stop", n.name) : faultButton("Start", "node/start", n.name))),
    notes(n) && h("p.note", { class: n.simulated ? "bad" : "muted" }, notes(n)),
    crowded && counts(n, true),
    crowded && !opened && button("List its Pods", () => toggle(n.name), { "data-opens": n.name, "aria-label": `List the Pods of ${n.name}` }),
    h("ul.pods", {}, n.pods.map(pod)));
}

/**
 * @param {Machine} n
 * @param {boolean} inWords
 */
function counts(n, inWords) {
  const states = Object.keys(signs).filter((state) => n.counts[state] > 0);
  return [
    h("span.stack", {}, states.map((state) => h("span", { key: state, class: state, vars: { count: n.counts[state] } }))),
    h("span.counts", {}, states.length === 0 && (isOff(n) ? "off" : "no Pods"),
      states.map((state) => h("span", { key: state, class: state }, h("i.sign", {}, signs[state]), ` ${n.counts[state]}`, inWords && ` ${state}`))),
  ];
}

/** @param {Pod} p */
function pod(p) {
  const answered = answeredBy(p);
  return h("li.pod", { key: p.key, class: p.state, "data-pod": `${p.namespace}/${p.name}` },
    // The hash of a ReplicaSet is long, and its mark says the same.
    h("div.row", {}, revisionMark(p.revision), objectLink(p, p.revision > 0 ? p.name.replace(/-[^-]+(-[^-]+)$/, "…$1") : p.name)),
    h("div.row.detail", {}, h("i.sign", { "aria-hidden": true }, signs[p.state]),
      h("span.name", { title: p.detail }, p.state === "missing" ? `missing; etcd: ${p.detail}` : p.detail, p.restarts > 0 && `, ${count(p.restarts, "restart")}`),
      answered > 0 && p.state !== "missing" && h("span.number", { title: "requests answered" }, `↓${answered}`)));
}
