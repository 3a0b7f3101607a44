// What etcd holds: each workload, under its owners and over its Pods.

import { chosen } from "./address.js";
import { objectLink } from "./app.js";
import { commandButton, underWay } from "./commands.js";
import { h } from "./dom.js";
import { podLink, revisionMark, signs } from "./pod.js";
import { call } from "./server.js";
import { count, inNamespace, quote } from "./words.js";
/** @import { View } from "./dom.js" */
/** @import { Overview, Scaling, Workload } from "./types.js" */

/** @param {Overview} o */
export function desired(o) {
  const frozen = o.etcd !== null && !o.etcd.quorum;
  return h("section.card.desired", { class: frozen ? "frozen" : "" },
    h("header", {}, h("h2", {}, "Desired ", h("small", {}, "what etcd holds")),
      h("span.badge", { class: frozen ? "bad" : "" }, o.revision === 0 ? "loading…" : `${frozen ? "frozen at revision" : "rev"} ${o.revision}`)),
    h("div.scroll", {},
      o.workloads.map((w) => workload(w, o.scalings, true)),
      o.moreWorkloads > 0 && h("p.muted", {}, `and ${count(o.moreWorkloads, "more workload")}`),
      o.workloads.length === 0 && o.revision > 0 && (chosen("match").trim() ? h("p.empty", {}, "No workload passes the filter.") : nothingYet()),
      o.waiting.length > 0 && h("div.box.waiting", {},
        h("strong", {}, `${count(o.waiting.length + o.moreWaiting, "Pod")} waiting for a node`),
        o.waiting.map((pod) => h("p", { key: pod.key }, podLink(pod), " ", h("span.muted", {}, pod.detail))))));
}

function nothingYet() {
  const command = "minikube-api kubectl create deployment web --image=nginx --replicas=3; minikube-api kubectl expose deployment web --port=80";
  return h("div.empty", {}, h("p", {}, "No workload to show."),
    commandButton("Create one, with a Service", command, () => call("dashboard/example"), { class: "primary" }));
}

/**
 * @param {Workload} w
 * @param {Record<string, Scaling>} scalings
 * @param {boolean} top
 * @returns {View}
 */
function workload(w, scalings, top) {
  const scaling = scalings[w.key], retired = !top && w.wanted === 0 && w.pods.length === 0;
  return h("div.workload", { key: w.key, class: top ? "box" : retired ? "retired" : "" },
    h("div.row", {}, revisionMark(w.revision), h("span.kind", {}, w.kind || "Pods with no owner"), w.kind && objectLink(w, top ? undefined : w.name),
      w.scalable ? scaleButtons(w, scaling) : w.wanted !== null && !top && h("span.number", {}, `${w.ready}/${w.wanted}`)),
    w.note && !retired && h("p.note.muted", {}, w.note),
    w.wanted !== null && (top || w.scalable) && h("div.tally", {},
      h("span", {}, h("b", {}, w.wanted), " wanted"),
      h("span", {}, h("b", {}, w.ready), " reported ready"),
      h("span", { class: w.running === w.wanted ? "good" : "warn" }, h("b", {}, w.running), " really ready")),
    scaling?.stuck && h("p.pending", { title: scaling.why }, h("b", {}, `Pending: scale to ${scaling.replicas}.`), " The API cannot store it yet, so it is sent again."),
    scaling?.refused && h("p.pending.bad", {}, `The API refused to scale to ${scaling.replicas}. ${scaling.why}`),
    w.owned.map((owned) => workload(owned, scalings, false)),
    w.moreOwned > 0 && h("p.note.muted", {}, `and ${w.moreOwned} more`),
    w.pods.length > 0 && h("ul.own-pods", {},
      w.pods.map((p) => h("li", { key: p.key, class: p.state }, h("i.sign", { role: "img", "aria-label": p.state, title: p.detail }, signs[p.state]), " ", podLink(p))),
      w.morePods > 0 && h("li.muted", {}, `and ${w.morePods} more`)));
}

/**
 * A click says only which way to go, since the number on the page may be several clicks old.
 * @param {Workload} w
 * @param {Scaling | undefined} scaling
 */
function scaleButtons(w, scaling) {
  const replicas = scaling && !scaling.refused ? scaling.replicas : w.wanted ?? 0;
  const step = (/** @type {string} */ sign, /** @type {string} */ way, /** @type {number} */ by) =>
    commandButton(sign, `minikube-api kubectl scale ${w.kind.toLowerCase()} ${quote(w.name)}${inNamespace(w.namespace)} --replicas=${replicas + by}`,
      replicas + by >= 0 && (() => call("dashboard/scale", { key: w.key, by }).then(() => underWay)), { "aria-label": `Scale ${w.name} ${way}` });
  return [step("−", "down", -1), step("+", "up", 1)];
}
