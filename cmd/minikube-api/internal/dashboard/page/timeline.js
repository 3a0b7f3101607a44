// What happened, and the chain of one write.

import { address, choose, chosen, here } from "./address.js";
import { button, redraw, refresh, searchBox } from "./app.js";
import { h } from "./dom.js";
import { replaying } from "./recording.js";
import { call, reason } from "./server.js";
import { clock, count, duration } from "./words.js";
/** @import { Chain, Line, Page } from "./types.js" */

const pageSize = 100, mostLines = 2000;
/** A chain counts as growing for this many nanoseconds after its last line. */
const lull = 3e9;

const query = () => ({ routine: chosen("routine") !== "", brief: chosen("detail") === "", match: chosen("match"), limit: pageSize });
/** Newest first. @type {Line[]} */
let lines = [];
/** @type {Line[]} */
let latestLines = [];
/** The query that the lines answer, as JSON. It is empty until they have loaded. */
let answered = "";
let earlier = 0, paused = false;
/** @type {{write: string, chain?: Chain, error?: string}} */
let followed = { write: "" };

export async function loadLatest() {
  latestLines = (await call("trace/list", { brief: true, limit: 6 })).lines.reverse();
}

export async function loadTimeline() {
  const asked = JSON.stringify(query());
  if (!paused || asked !== answered) {
    /** @type {Page} */
    const page = await call("trace/list", query());
    if (!paused || asked !== answered) [lines, earlier, answered] = [page.lines.reverse(), page.earlier, asked];
  }
  const write = chosen("write");
  if (write) {
    // A chain that the history has since forgotten stays on the page.
    const known = followed.write === write ? followed.chain : undefined;
    followed = await call("trace/follow", write).then((chain) => ({ write, chain }), (error) => ({ write, chain: known, error: reason(error) }));
  }
}

async function loadEarlier() {
  const before = earlier;
  paused = true;
  /** @type {Page} */
  const page = await call("trace/list", { ...query(), before });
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

/**
 * @param {string} label
 * @param {string} choice
 */
function option(label, choice) {
  const checked = chosen(choice) !== "";
  const onchange = () => {
    choose({ [choice]: checked ? "" : "yes" });
    refresh();
  };
  return h("label", {}, h("input", { type: "checkbox", checked, onchange }), label);
}

export function latest() {
  return h("section.card.latest", {},
    h("header", {}, h("h2", {}, "Timeline ", h("small", {}, "pick a write to follow it"))),
    h("ol.lines", {}, latestLines.map((l) => line(l))));
}

export function timeline() {
  return [
    h("section.card.history", {},
      h("header", {}, h("h2", {}, "Timeline ", h("small", {}, paused ? "paused" : "live, newest first")),
        searchBox("Filter"),
        button(paused ? "Resume" : "Pause", togglePause, { class: paused ? "primary" : "" })),
      !replaying && h("div.row.options", {}, option("Watch events and reconciles", "detail"), option("Renewals and reads", "routine")),
      h("div.scroll", { onscroll: pauseWhenScrolled },
        h("ol.lines", {}, lines.map((l) => line(l))),
        earlier > 0 ? button("Earlier", loadEarlier) : h("p.muted", {}, answered ? "The history begins here." : "Loading…"))),
    story(),
  ];
}

function story() {
  const write = chosen("write"), { chain, error } = followed.write === write ? followed : {};
  const key = chain?.effects.find((l) => l.key && l.revision === chain.revision)?.key;
  return h("section.card.chain", {},
    h("header", {}, h("h2", {}, chain ? `Revision ${chain.revision} ` : "One write ", h("small", {}, "and all that came of it")),
      chain && h("code.muted", {}, `minikube-api trace ${chain.revision}`),
      key && !replaying && h("a", { href: address({ tab: "registry", key, at: String(chain?.revision) }) }, "What it changed")),
    chain && h("p.growth", { role: "status", class: chain.quietNanoseconds < lull ? "warn" : "muted" },
      chain.quietNanoseconds < lull ? "Still growing…" : "Quiet for now. Whatever else comes of it will be added."),
    !chain && h("p.empty", {}, error ?? "Pick a write on the left, to see the watch events, the reconciles that it woke and the writes that they made."),
    chain && h("div.scroll", { key: chain.revision },
      chain.note && h("p.muted", {}, chain.note),
      chain.causes.length > 0 && [h("h3", {}, "What led to it"), h("ol.lines", {}, chain.causes.map((l) => line(l, chain.effects[0]))), h("h3", {}, "What came of it")],
      h("ol.lines.tree", {}, chain.effects.map((l) => line(l, chain.effects[0]))),
      chain.omitted > 0 && h("p.muted", {}, `and ${count(chain.omitted, "more line")}; pick a later write to see its part`)));
}

/** @type {Record<string, string>} */
const signs = { request: "✎", event: "◉", reconcile: "↻", fault: "▲", election: "★" };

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
  const classes = [l.kind, l.repair && "repair", l.failed && "failed", l.routine && "routine", l.kind === "request" && !l.who.startsWith("system:") && "person"];
  return h("li", { key: l.number, class: classes.filter(Boolean).join(" ") },
    write ? h("a.line", { href: chosen("tab") === "timeline" ? here({ write }) : address({ tab: "timeline", write }), "aria-current": current ? true : undefined }, cells) : h("div.line", {}, cells));
}
