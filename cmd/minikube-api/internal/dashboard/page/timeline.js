// What happened, and the chain of one write.

import { address, button, call, chosen, count, reason, redraw, refresh, searchBox } from "./app.js";
import { h } from "./dom.js";
/** @import { Chain, Line, Page } from "./types.js" */

const pageSize = 100, mostLines = 2000;

const query = { routine: false, brief: true, match: "" };
/** Newest first. @type {Line[]} */
let lines = [];
/** @type {Line[]} */
let latestLines = [];
let earlier = 0, paused = false, queryChanged = false;
/** @type {{write: string, chain?: Chain, error?: string}} */
let followed = { write: "" };

export async function loadLatest() {
  latestLines = (await call("trace/list", { brief: true, limit: 6 })).lines.reverse();
}

export async function loadTimeline() {
  if (!paused || queryChanged) {
    const anew = queryChanged;
    queryChanged = false;
    /** @type {Page} */
    const page = await call("trace/list", { ...query, limit: pageSize });
    if (!paused || anew) [lines, earlier] = [page.lines.reverse(), page.earlier];
  }
  const write = chosen("write");
  if (write && (!paused || write !== followed.write)) {
    // A chain that the history has since forgotten stays on the page.
    const known = followed.write === write ? followed.chain : undefined;
    followed = await call("trace/follow", write).then((chain) => ({ write, chain }), (error) => ({ write, chain: known, error: reason(error) }));
  }
}

async function loadEarlier() {
  const before = earlier;
  paused = true;
  /** @type {Page} */
  const page = await call("trace/list", { ...query, limit: pageSize, before });
  if (paused && before === earlier) [lines, earlier] = [[...lines, ...page.lines.reverse()].slice(-mostLines), page.earlier];
  redraw();
}

function togglePause() {
  paused = !paused;
  if (!paused) document.querySelector(".history .scroll")?.scrollTo(0, 0);
  refresh();
}

/** @param {{target: Element}} event */
function pauseWhenScrolled({ target }) {
  if (target.scrollTop > 0 && !paused) togglePause();
}

/** @param {Partial<typeof query>} change */
function ask(change) {
  Object.assign(query, change);
  queryChanged = true;
  refresh();
}

export function latest() {
  return h("section.card.latest", {},
    h("header", {}, h("h2", {}, "Timeline ", h("small", {}, "pick a write to follow it"))),
    h("ol.lines", {}, latestLines.map((l) => line(l))));
}

export function timeline() {
  const check = (/** @type {string} */ label, /** @type {boolean} */ checked, /** @type {() => void} */ onchange) =>
    h("label", {}, h("input", { type: "checkbox", checked, onchange }), label);
  return [
    h("section.card.history", {},
      h("header", {}, h("h2", {}, "Timeline ", h("small", {}, paused ? "paused" : "live, newest first")),
        searchBox("Filter", query.match, (match) => ask({ match })),
        button(paused ? "Resume" : "Pause", togglePause, { class: paused ? "primary" : "" })),
      h("div.row.options", {},
        check("Watch events and reconciles", !query.brief, () => ask({ brief: !query.brief })),
        check("Renewals and reads", query.routine, () => ask({ routine: !query.routine }))),
      h("div.scroll", { onscroll: pauseWhenScrolled },
        h("ol.lines", {}, lines.map((l) => line(l))),
        earlier > 0 ? button("Earlier", loadEarlier) : h("p.muted", {}, "The history begins here."))),
    story(),
  ];
}

function story() {
  const write = chosen("write"), { chain, error } = followed.write === write ? followed : {};
  const key = chain?.effects.find((l) => l.key && l.revision === chain.revision)?.key;
  return h("section.card.chain", {},
    h("header", {}, h("h2", {}, chain ? `Revision ${chain.revision} ` : "One write ", h("small", {}, "and all that came of it")),
      chain && h("code.muted", {}, `minikube-api trace ${chain.revision}`),
      key && h("a", { href: address({ tab: "registry", key, at: String(chain?.revision) }) }, "What it changed")),
    !chain && h("p.empty", {}, error ?? "Pick a write on the left, to see the watch events, the reconciles that it woke and the writes that they made."),
    chain && h("div.scroll", { key: chain.revision },
      chain.note && h("p.muted", {}, chain.note),
      chain.causes.length > 0 && [h("h3", {}, "What led to it"), h("ol.lines", {}, chain.causes.map((l) => line(l, chain.effects[0]))), h("h3", {}, "What came of it")],
      h("ol.lines.tree", {}, chain.effects.map((l) => line(l, chain.effects[0]))),
      chain.omitted > 0 && h("p.muted", {}, `and ${count(chain.omitted, "more line")}; pick a later write to see its part`)));
}

/** @type {Record<string, string>} */
const signs = { request: "✎", event: "◉", reconcile: "↻", fault: "▲", election: "★" };

/** @param {string | number} time */
export const clock = (time) => new Date(time).toLocaleTimeString("en-GB");

/** @param {number} ms */
export const duration = (ms) => (Math.abs(ms) >= 1000 ? `${(ms / 1000).toFixed(1)} s` : `${ms.toFixed(Math.abs(ms) < 10 && ms % 1 ? 1 : 0)} ms`);

/**
 * @param {Line} l
 * @param {Line} [origin] the line to count time from
 */
function line(l, origin) {
  const write = String(l.revision ?? l.cause ?? ""), since = origin && Date.parse(l.time) - Date.parse(origin.time);
  const cells = [
    h("time", {}, since === undefined ? clock(l.time) : `${since < 0 ? "" : "+"}${duration(since)}`),
    h("span.revision", {}, l.revision && `rev ${l.revision}`),
    h("span.text", { title: l.text, vars: { depth: Math.min(l.depth ?? 0, 24) } },
      h("i.sign", { title: l.kind, role: "img", "aria-label": l.failed ? `failed ${l.kind}` : l.kind }, l.failed ? "✕" : signs[l.kind]), h("span", {}, l.text)),
    h("span.took", {}, l.tookNanoseconds && duration(l.tookNanoseconds / 1e6)),
  ];
  const current = !l.depth && l.revision && write === chosen("write");
  const classes = [l.kind, l.failed && "failed", l.routine && "routine", l.kind === "request" && !l.who.startsWith("system:") && "person"];
  return h("li", { key: l.number, class: classes.filter(Boolean).join(" ") },
    write ? h("a.line", { href: address({ tab: "timeline", write }), "aria-current": current ? true : undefined }, cells) : h("div.line", {}, cells));
}
