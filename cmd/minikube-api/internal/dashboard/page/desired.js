// What etcd holds.

import { call, commandButton, count, inNamespace, objectLink, quote, redraw } from "./app.js";
import { h } from "./dom.js";
/** @import { Deployment, Overview, ReplicaSet } from "./types.js" */

/** The scalings that the API has not yet taken, by key. @type {Map<string, {replicas: number, why: string, done: Promise<void>}>} */
const pending = new Map();

/** @param {Overview} o */
export function desired(o) {
  const frozen = o.etcd !== null && !o.etcd.quorum;
  return h("section.card.desired", { class: frozen ? "frozen" : "" },
    h("header", {}, h("h2", {}, "Desired ", h("small", {}, "what etcd holds")),
      h("span.badge", { class: frozen ? "bad" : "" }, o.revision === 0 ? "loading…" : `${frozen ? "frozen at revision" : "rev"} ${o.revision}`)),
    h("div.scroll", {},
      o.deployments.map(deployment),
      o.moreDeployments > 0 && h("p.muted", {}, `and ${count(o.moreDeployments, "more Deployment")}`),
      o.deployments.length === 0 && o.revision > 0 && nothingYet(),
      o.waiting.length > 0 && h("div.box.waiting", {},
        h("strong", {}, `${count(o.waiting.length + o.moreWaiting, "Pod")} waiting for a node`),
        o.waiting.map((pod) => h("p", { key: pod.key, title: pod.detail }, objectLink(pod), " ", h("span.muted", {}, pod.detail))))));
}

function nothingYet() {
  const command = "minikube-api kubectl create deployment web --image=nginx --replicas=3; minikube-api kubectl expose deployment web --port=80";
  return h("div.empty", {}, h("p", {}, "No Deployment to show."),
    commandButton("Create one, with a Service", command, () => call("dashboard/example"), { class: "primary" }));
}

/** @param {Deployment} d */
function deployment(d) {
  const waiting = pending.get(d.key), replicas = waiting?.replicas ?? d.wanted;
  const step = (/** @type {string} */ sign, /** @type {string} */ way, /** @type {number} */ to) =>
    commandButton(sign, `minikube-api kubectl scale deployment ${quote(d.name)}${inNamespace(d.namespace)} --replicas=${to}`,
      to >= 0 && (() => scale(d, to)), { "aria-label": `Scale ${d.name} ${way}` });
  return h("div.box.deployment", { key: d.key },
    h("div.row", {}, h("span.kind", {}, "Deployment"), objectLink(d), step("−", "down", replicas - 1), step("+", "up", replicas + 1)),
    h("div.tally", {},
      h("span", {}, h("b", {}, d.wanted), " wanted"),
      h("span", {}, h("b", {}, d.ready), " reported ready"),
      h("span", { class: d.running === d.wanted ? "good" : "warn" }, h("b", {}, d.running), " really ready")),
    waiting?.why && h("p.pending", { title: waiting.why }, h("b", {}, `Pending: scale to ${replicas}.`), " The API cannot store it yet, so this page keeps trying."),
    d.replicaSets.map(replicaSet));
}

/**
 * Asks until the API takes or refuses the latest number. To set a number twice does no harm.
 * @param {Deployment} d
 * @param {number} replicas
 */
function scale(d, replicas) {
  const known = pending.get(d.key);
  if (known) return Object.assign(known, { replicas }).done;
  const wish = { replicas, why: "", done: Promise.resolve() };
  const insist = async () => {
    const slow = setTimeout(() => (wish.why ||= "no answer yet"), 700);
    for (let stored = -1; stored !== wish.replicas;) {
      const asked = wish.replicas;
      wish.why = await call("dashboard/scale", { namespace: d.namespace, name: d.name, replicas: asked });
      redraw();
      if (wish.why) await new Promise((resolve) => setTimeout(resolve, 1000));
      else stored = asked;
    }
    clearTimeout(slow);
  };
  pending.set(d.key, wish);
  return (wish.done = insist().finally(() => pending.delete(d.key)));
}

/**
 * The mark that a ReplicaSet shares with its Pods.
 * @param {number} revision of the Deployment
 */
export const revisionMark = (revision) => revision > 0 && h("span.mark", { class: `hue-${revision % 3}`, title: `rollout revision ${revision}` }, `r${revision}`);

/** @param {ReplicaSet} set */
function replicaSet(set) {
  return h("div.set", { key: set.key, class: set.wanted === 0 ? "retired" : "" },
    h("div.row", {}, revisionMark(set.revision), objectLink(set, set.name), h("span.number", {}, `${set.ready}/${set.wanted}`)),
    h("div.row.muted", {}, h("span.kind", {}, "ReplicaSet"), h("span.name", {}, set.image)));
}
