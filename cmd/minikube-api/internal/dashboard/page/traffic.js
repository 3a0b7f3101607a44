// Simulated requests to a Service. They are the nodes' own, and show in the Pods' logs, so none is sent unasked.

import { objectLink } from "./app.js";
import { commandButton } from "./commands.js";
import { h } from "./dom.js";
import { call } from "./server.js";
import { count, inNamespace, quote } from "./words.js";
/** @import { Overview, Reply, Stored, Traffic } from "./types.js" */

/** How many requests had been sent when the last dots set out. */
let animated = 0;

/** @param {Overview} o */
export function animateRequests({ traffic }) {
  const sent = traffic ? traffic.answered + traffic.failed : 0;
  if (sent !== animated) traffic?.last.forEach((reply, i, batch) => fly(reply, traffic.service.namespace, (500 * i) / batch.length));
  animated = sent;
}

/**
 * Sends a dot from the Service to the Pod that got the request, or else to its node.
 * @param {Reply} reply
 * @param {string} namespace
 * @param {number} delay
 */
function fly(reply, namespace, delay) {
  const find = (/** @type {string} */ selector) => document.querySelector(selector)?.getBoundingClientRect();
  const from = find(".service.flowing .hub"), visible = find(".actual .scroll");
  const to = find(`[data-pod="${CSS.escape(`${namespace}/${reply.pod}`)}"]`) ?? find(`[data-node="${CSS.escape(reply.node ?? "")}"]`);
  if (!from || !to || !visible || to.top < visible.top || to.top > visible.bottom) return;
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const dot = Object.assign(document.createElement("span"), { className: reply.error ? "bad" : "", textContent: reply.error ? "✕" : "●" });
  const at = (/** @type {number} */ x, /** @type {number} */ y) => `translate(${x}px, ${y}px) translate(-50%, -50%)`;
  const x = to.left - from.width * 0.7, lane = visible.top - from.height / 4;
  document.getElementById("flights")?.append(dot);
  dot.animate([
    { transform: at(from.x + from.width / 2, from.y + from.height / 2), opacity: 1 },
    { transform: at(from.x + from.width / 2, lane), opacity: 1, offset: 0.12 },
    { transform: at(x, lane), opacity: 1, offset: 0.6 },
    { transform: at(x, to.y + from.height * 0.7), opacity: 1 },
  ], { duration: 1100, delay }).onfinish = () => dot.remove();
}

// A dot's way is fixed when it sets out.
for (const change of ["resize", "hashchange"]) addEventListener(change, () => document.getElementById("flights")?.replaceChildren());

/** @param {Overview} o */
export function services(o) {
  return o.services.length > 0 && h("div.services", {},
    o.services.map((s) => service(s, o.traffic?.service.key === s.key ? o.traffic : null)),
    o.moreServices > 0 && h("span.muted", {}, `and ${count(o.moreServices, "more Service")}`));
}

/**
 * @param {Stored} s
 * @param {Traffic | null} traffic
 */
function service(s, traffic) {
  const command = `while sleep 0.5; do minikube-api request ${quote(s.name)}${inNamespace(s.namespace)} --count 5; done`;
  const label = traffic ? "Stop requests" : "Send requests", error = traffic?.last.find((reply) => reply.error)?.error;
  return h("div.box.service.row", { key: s.key, class: traffic ? "flowing" : "" },
    h("span.hub", { "aria-hidden": true }, "◆"), h("span.kind", {}, "Service"), objectLink(s),
    traffic && h("span.number", {}, `${traffic.answered} answered`),
    traffic && h("span.number", { class: error ? "bad" : "muted", title: error }, `${traffic.failed} failed`),
    commandButton(label, traffic ? "^C" : command, () => call("dashboard/traffic", traffic ? null : s), { "aria-label": `${label} to ${s.name}` }));
}
