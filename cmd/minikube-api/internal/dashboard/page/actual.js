// What the nodes really run.

import { choose, chosen } from "./address.js";
import { button, refresh, searchBox } from "./app.js";
import { faultButton } from "./commands.js";
import { h } from "./dom.js";
import { podLink, revisionMark, signs } from "./pod.js";
import { replaying } from "./recording.js";
import { services } from "./traffic.js";
import { count } from "./words.js";
/** @import { Machine, Overview, Pod } from "./types.js" */

/** Past this many nodes, each is a small tile. */
const mostCards = 6;

/** @param {Overview} o */
export function actual(o) {
  const opened = o.nodes.find((n) => n.name === chosen("node")), match = chosen("match").trim().toLowerCase();
  // A filter that leaves few Pods leaves only their nodes.
  const nodes = opened ? [opened] : o.nodes.filter((n) => !match || o.crowded || n.pods.length > 0 || n.name.includes(match));
  const dense = nodes.length > mostCards, loaded = o.revision > 0;
  return h("section.card.actual", {},
    h("header", {}, h("h2", {}, "Actual ", h("small", {}, "what the nodes run")),
      !replaying && searchBox("Filter by name or node"),
      h("span.badge.good", {}, `${count(o.running, "Pod")} running`)),
    services(o),
    h("div.scroll", { key: chosen("node") },
      nodes.length === 0 && h("p.empty", {}, !loaded ? "Loading…" : o.nodes.length === 0 ? "This cluster has no nodes." : "No Pod or node has such a name."),
      nodes.length > 0 && h("div.nodes", { class: dense ? "dense" : "" }, nodes.map((n) => (dense ? tile(n, loaded) : card(n, loaded, o.crowded))))));
}

/**
 * Shows one node alone, or all again. The button that was pressed goes away, so the focus moves to its counterpart.
 * @param {string} name
 */
function toggle(name) {
  choose({ node: chosen("node") === name ? "" : name });
  refresh();
  const counterpart = document.querySelector(`[data-opens="${CSS.escape(name)}"]`);
  if (counterpart instanceof HTMLElement) counterpart.focus();
}

/** @param {Machine} n */
const isOff = (n) => n.simulated && !n.on;

/**
 * @param {Machine} n
 * @param {boolean} loaded whether what etcd holds is known yet
 */
const notes = (n, loaded) => [
  isOff(n) && "✕ off", !n.simulated && "not simulated", loaded && (isOff(n) || n.stored !== "Ready") && `etcd: ${n.stored || "no Node"}`,
].filter(Boolean).join("; ");

/**
 * @param {Machine} n
 * @param {boolean} loaded
 */
function tile(n, loaded) {
  const label = [n.name, notes(n, loaded), ...Object.entries(n.counts).map(([state, pods]) => `${pods} ${state}`)].filter(Boolean).join(", ");
  const attributes = { title: label, "aria-label": label, "data-node": n.name, "data-opens": n.name, onclick: () => toggle(n.name) };
  return h("button.node", { key: n.name, class: isOff(n) ? "off" : "", ...attributes }, h("b.name", {}, n.name), counts(n, false));
}

/**
 * @param {Machine} n
 * @param {boolean} loaded
 * @param {boolean} crowded
 */
function card(n, loaded, crowded) {
  const opened = chosen("node") === n.name, note = notes(n, loaded);
  return h("div.box.node", { key: n.name, class: isOff(n) ? "off" : "", "data-node": n.name },
    h("div.row", {},
      opened && button("◀ All nodes", () => toggle(n.name), { "data-opens": n.name }),
      h("strong.name", {}, n.name),
      n.simulated && (n.on ? faultButton("Stop", "node/stop", n.name) : faultButton("Start", "node/start", n.name))),
    note && h("p.note", { class: n.simulated ? "bad" : "muted" }, note),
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
  return h("li.pod", { key: p.key, class: p.state, "data-pod": `${p.namespace}/${p.name}` },
    h("div.row", {}, revisionMark(p.revision), podLink(p)),
    h("div.row.detail", {}, h("i.sign", { "aria-hidden": true }, signs[p.state]),
      h("span.name", { title: p.detail }, p.state === "missing" ? `missing; etcd: ${p.detail}` : p.detail, p.restarts > 0 && `, ${count(p.restarts, "restart")}`),
      p.answered > 0 && p.state !== "missing" && h("span.number", { title: "requests answered" }, `↓${p.answered}`)));
}
