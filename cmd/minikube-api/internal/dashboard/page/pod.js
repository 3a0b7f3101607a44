// One Pod: how it is drawn anywhere, and its Events and log.

import { chosen, here } from "./address.js";
import { objectLink } from "./app.js";
import { h } from "./dom.js";
import { replaying } from "./recording.js";
import { call } from "./server.js";
import { clock, fullName } from "./words.js";
/** @import { Pod, PodStory } from "./types.js" */

/** @type {Record<string, string>} */
export const signs = { ready: "●", starting: "◐", failing: "▲", ending: "▽", missing: "✕", done: "✓" };

/**
 * The mark that a ReplicaSet shares with its Pods.
 * @param {number} revision of the Deployment
 */
export const revisionMark = (revision) => revision > 0 && h("span.mark", { class: `hue-${revision % 3}`, title: `rollout revision ${revision}` }, `r${revision}`);

/**
 * The hash of a ReplicaSet is long, and its mark says the same.
 * @param {Pod} p
 */
export function podLink(p) {
  return h("a.name", { href: replaying ? undefined : here({ pod: `${p.namespace}/${p.name}` }), title: fullName(p) },
    p.revision > 0 ? p.name.replace(/-[^-]+(-[^-]+)$/, "…$1") : fullName(p));
}

/** @type {{pod: string, story: PodStory} | undefined} */
let shown;

function wanted() {
  const [namespace, name = ""] = chosen("pod").split("/");
  return { namespace, name, key: `/registry/pods/${namespace}/${name}` };
}

export async function loadPod() {
  const pod = chosen("pod");
  shown = pod ? { pod, story: await call("dashboard/pod", wanted()) } : undefined;
}

export function podStory() {
  const story = shown?.pod === chosen("pod") && shown.story.loaded ? shown.story : undefined;
  return h("section.card.actual.pod-story", {},
    h("header", {}, h("a", { href: here({ pod: "" }) }, "◀ All Pods"), h("h2.name", {}, objectLink(wanted())),
      story && h("span.badge", {}, !story.stored ? "deleted" : story.node ? `on ${story.node}` : "on no node")),
    !story ? h("p.empty", {}, "Loading…") : h("div.scroll", { tabindex: 0, role: "region", "aria-label": "Events and log" },
      h("h3", {}, "Events"),
      story.events.length === 0 && h("p.muted", {}, "There are none."),
      h("ol", {}, story.events.map((e) => h("li", {},
        h("time.muted", {}, clock(e.time)), " ", h("b", { class: e.warning ? "bad" : "" }, e.reason), ` ${e.message}`, e.count > 1 && ` (×${e.count})`))),
      story.logs.map((log) => [h("h3", {}, `Log of ${log.container}`), log.error ? h("p.muted", {}, log.error) : h("pre.box", {}, log.text || "(empty)")])));
}
