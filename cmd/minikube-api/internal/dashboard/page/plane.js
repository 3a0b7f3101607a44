// The programs between etcd and the nodes: the controller managers, their Leases, and the API servers.

import { objectLink } from "./app.js";
import { faultButton } from "./commands.js";
import { h } from "./dom.js";
/** @import { APIServer, Lease, Manager, Overview } from "./types.js" */

/** @param {Overview} o */
export function plane(o) {
  return h("section.card.plane", { "aria-label": "Controller managers and API servers" },
    h("div", {}, o.managers.map((m) => manager(m, o)), o.apiServers.map(apiServer)),
    h("div", {}, o.revision === 0 && h("p.muted", {}, "Loading the Leases…"), o.leases.map(lease)));
}

/** @param {Lease} l */
function lease(l) {
  return h("div.lease", { key: l.key },
    h("div.row", {}, h("span.kind", {}, "Lease"), objectLink(l, l.name)),
    h("div.row", {}, h("b", {}, l.holder || "nobody"),
      h("div.meter", { vars: { share: Math.min(l.left / (l.seconds || 1), 1) } }),
      h("span.number", { class: l.left > 0 ? "" : "bad" }, l.left > 0 ? `${l.left.toFixed(1)} s left` : "expired")));
}

/**
 * Who holds a Lease is for etcd to say. A manager that was frozen only believes what it last knew.
 * @param {Manager} manager
 * @param {Overview} o
 */
function role({ name, leases }, o) {
  const held = o.leases.filter((l) => l.holder === name && l.left > 0).map((l) => l.name);
  if (o.revision === 0) return "";
  if (leases.some((believed) => !held.includes(believed))) return "only believes it leads";
  return held.length > 0 ? `★ holds ${held.length === 1 ? "a Lease" : "both Leases"}` : "standby";
}

/**
 * @param {Manager} m
 * @param {Overview} o
 */
function manager(m, o) {
  const { name, state } = m, words = state === "running" ? [role(m, o)] : [`✕ ${state}`, role(m, o)].filter((word) => word && word !== "standby");
  return h("div.row", { key: name }, h("b", {}, name),
    h("span.name", { class: state === "running" ? "muted" : "bad" }, words.join("; ")),
    state === "dead" ? faultButton("Start", "manager/start", name) : faultButton("Kill", "manager/kill", name),
    state === "frozen" ? faultButton("Resume", "manager/resume", name) : faultButton("Freeze", "manager/freeze", name, state === "running"));
}

/** @param {APIServer} server */
function apiServer({ name, running, stale }) {
  return h("div.row", { key: name }, h("b", {}, name),
    h("span.name", { class: running && !stale ? "muted" : "bad" }, !running ? "✕ killed" : stale ? "✕ stale" : "running"),
    running ? faultButton("Kill", "apiserver/kill", name) : faultButton("Start", "apiserver/start", name),
    stale ? faultButton("Resume", "apiserver/resume", name) : faultButton("Freeze", "apiserver/freeze", name, running));
}
