// The programs between etcd and the nodes: the controller managers, their Leases, and the API servers.

import { faultButton, objectLink } from "./app.js";
import { h } from "./dom.js";
/** @import { APIServer, Lease, Manager, Overview } from "./types.js" */

/** @param {Overview} o */
export function plane(o) {
  return h("section.card.plane", { "aria-label": "Controller managers and API servers" },
    h("div", {}, o.managers.map(manager), o.apiServers.map(apiServer)),
    h("div", {}, o.leases.map(lease)));
}

/** @param {Lease} l */
function lease(l) {
  return h("div.lease", { key: l.key },
    h("div.row", {}, h("span.kind", {}, "Lease"), objectLink(l, l.name)),
    h("div.row", {}, h("b", {}, l.holder || "nobody"),
      h("div.meter", { vars: { share: Math.min(l.left / (l.seconds || 1), 1) } }),
      h("span.number", { class: l.left > 0 ? "" : "bad" }, l.left > 0 ? `${l.left.toFixed(1)} s left` : "expired")));
}

/** @param {Manager} manager */
function manager({ name, state, leases }) {
  const role = leases.length > 0 ? "★ leads" : "standby";
  return h("div.row", { key: name }, h("b", {}, name),
    h("span.name", { class: state === "running" ? "muted" : "bad" }, state === "running" ? role : `✕ ${state}`),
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
