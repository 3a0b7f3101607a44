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

/** @param {Overview} o */
export function actual(o) {
  return h("section.card.actual", {},
    h("header", {}, h("h2", {}, "Actual ", h("small", {}, "what the nodes run")),
      searchBox("Filter by name", focus.match, (text) => (focus.match = text)),
      h("span.badge.good", {}, `${count(o.running, "Pod")} running`)),
    services(o),
    h("div.scroll", {},
      o.nodes.length === 0 && h("p.empty", {}, "This cluster has no nodes."),
      h("div.nodes", { class: o.crowded ? "crowded" : "" }, o.nodes.map((n) => node(n, o.crowded)))));
}

/**
 * @param {Machine} n
 * @param {boolean} crowded
 */
function node(n, crowded) {
  const open = crowded && focus.node === n.name, off = n.simulated && !n.on;
  const toggle = () => {
    focus.node = open ? "" : n.name;
    refresh();
  };
  const notes = [off && "✕ off", !n.simulated && "not simulated", (off || n.stored !== "Ready") && `etcd: ${n.stored || "no Node"}`].filter(Boolean);
  return h("div.box.node", { key: n.name, class: `${off ? "off" : ""} ${open ? "open" : ""}`, "data-node": n.name },
    h("div.row", {},
      crowded ? button(n.name, toggle, { class: "name plain", "aria-expanded": open, title: "List its Pods" }) : h("strong.name", {}, n.name),
      n.simulated && (n.on ? faultButton("Stop", "node/stop", n.name) : faultButton("Start", "node/start", n.name))),
    notes.length > 0 && h("p.note", { class: n.simulated ? "bad" : "muted" }, notes.join("; ")),
    crowded && counts(n),
    h("ul.pods", {}, n.pods.map(pod)));
}

/** @param {Machine} n */
function counts(n) {
  const states = Object.keys(signs).filter((state) => n.counts[state] > 0);
  return [
    h("div.stack", {}, states.map((state) => h("span", { key: state, class: state, vars: { count: n.counts[state] } }))),
    h("p.counts", {}, states.length === 0 && "no Pods",
      states.map((state) => h("span", { key: state, class: state }, h("i.sign", {}, signs[state]), ` ${n.counts[state]} ${state}`))),
  ];
}

/** @param {Pod} p */
function pod(p) {
  const answered = answeredBy(p);
  return h("li.pod", { key: p.key, class: p.state, "data-pod": `${p.namespace}/${p.name}` },
    // The hash of a ReplicaSet is long, and its mark says the same.
    h("div.row", {}, revisionMark(p.revision), objectLink(p, p.revision > 0 ? p.name.replace(/-[^-]+(-[^-]+)$/, "…$1") : p.name)),
    h("div.row.detail", {}, h("i.sign", { "aria-hidden": true }, signs[p.state]),
      h("span.name", { title: p.detail }, p.state === "missing" ? `absent; etcd: ${p.detail}` : p.detail, p.restarts > 0 && `, ${count(p.restarts, "restart")}`),
      answered > 0 && p.state !== "missing" && h("span.number", { title: "requests answered" }, `↓${answered}`)));
}
