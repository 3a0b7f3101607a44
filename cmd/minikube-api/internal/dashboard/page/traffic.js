// Simulated requests to a Service. They are the nodes' own, and show in the Pods' logs, so none is sent unasked.

import { call, commandButton, count, inNamespace, objectLink, quote, reason } from "./app.js";
import { h } from "./dom.js";
/** @import { Overview, Reply, Stored } from "./types.js" */

const batch = 5;

/** @type {{service: Stored, answered: number, failed: number, error: string, byPod: Map<string, number>} | undefined} */
let flow;

/** @param {Stored} pod */
export const answeredBy = (pod) => (flow?.service.namespace === pod.namespace && flow.byPod.get(pod.name)) || 0;

export async function sendRequests() {
  if (!flow) return;
  const current = flow, { namespace, name } = flow.service;
  /** @type {Reply[]} */
  const replies = await call("request", { namespace, service: name, count: batch }).catch((error) => [{ error: reason(error) }]);
  current.error = replies.find((reply) => reply.error)?.error ?? "";
  replies.forEach((reply, i) => {
    const pod = reply.pod ?? "";
    current[reply.error ? "failed" : "answered"]++;
    if (!reply.error) current.byPod.set(pod, (current.byPod.get(pod) ?? 0) + 1);
    fly(reply, namespace, (500 * i) / batch);
  });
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
  if (flow && !o.services.some((s) => s.key === flow?.service.key)) flow = undefined;
  return o.services.length > 0 && h("div.services", {},
    o.services.map(service), o.moreServices > 0 && h("span.muted", {}, `and ${count(o.moreServices, "more Service")}`));
}

/** @param {Stored} s */
function service(s) {
  const own = flow?.service.key === s.key ? flow : undefined;
  const toggle = () => (flow = own ? undefined : { service: s, answered: 0, failed: 0, error: "", byPod: new Map() });
  const command = `while sleep 0.5; do minikube-api request ${quote(s.name)}${inNamespace(s.namespace)} --count ${batch}; done`;
  const label = own ? "Stop requests" : "Send requests";
  return h("div.box.service.row", { key: s.key, class: own ? "flowing" : "" },
    h("span.hub", { "aria-hidden": true }, "◆"), h("span.kind", {}, "Service"), objectLink(s),
    own && h("span.number", {}, `${own.answered} answered`),
    own && h("span.number", { class: own.error ? "bad" : "muted", title: own.error }, `${own.failed} failed`),
    commandButton(label, own ? "^C" : command, toggle, { "aria-label": `${label} to ${s.name}` }));
}
