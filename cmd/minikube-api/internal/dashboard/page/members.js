// The etcd members: their picture, their logs, and the ways to break them.

import { redraw } from "./app.js";
import { commandButton, faultButton } from "./commands.js";
import { h } from "./dom.js";
import { ring } from "./ring.js";
import { call } from "./server.js";
/** @import { Entry, Etcd, Member, Overview } from "./types.js" */

const delayMilliseconds = 200;

/** The members that have been picked for one side of a partition. @type {Set<string>} */
const picked = new Set();

/** @param {Overview} overview */
export function members({ etcd }) {
  if (!etcd) return h("section.card.members", {}, h("h2", {}, "etcd"), h("p.empty", {}, "This cluster runs on an existing etcd."));
  const peers = etcd.members.map((m) => ({ name: m.name, role: m.state === "running" ? m.role : m.state, term: m.term, attributes: pickable(m) }));
  return h("section.card.members", { class: etcd.members.length > 3 ? "many" : "" },
    h("header", {}, h("h2", {}, "etcd ", h("small", {}, "Raft")), partitionButton(etcd), healButton(etcd)),
    ring("The members and their links. Pick some to partition them from the rest.", peers.length > 3 ? 500 : 420, peers, (a, b) => wire(etcd, a, b)),
    h("div.logs", {},
      h("div.member.heading", { "aria-hidden": true }, h("span"), h("span", {}, "commit"), h("span", {}, "applied"),
        h("span.legend", {}, "end of the log", h("span", {}, h("span.swatch"), "uncommitted"))),
      etcd.members.map((m) => row(etcd, m))));
}

/** @param {Member} member */
function pickable({ name, state, role, term }) {
  const toggle = () => {
    if (!picked.delete(name)) picked.add(name);
    redraw();
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== " " && event.key !== "Enter") return;
    event.preventDefault();
    toggle();
  };
  const label = `${name}, ${state === "running" ? role : state}, term ${term}`;
  return { role: "checkbox", tabindex: 0, "aria-checked": picked.has(name), "aria-label": label, onclick: toggle, onkeydown };
}

/**
 * @param {Etcd} etcd
 * @param {string} a
 * @param {string} b
 */
function wire(etcd, a, b) {
  const links = etcd.links.filter((l) => (l.from === a && l.to === b) || (l.from === b && l.to === a));
  const cuts = links.filter((l) => l.cut), delay = Math.max(0, ...links.map((l) => l.delayNanoseconds / 1e6));
  if (cuts.length === 1) return { cut: true, label: `✕ ${cuts[0].from}→${cuts[0].to}`.replaceAll("etcd-", "") };
  if (cuts.length === 2) return { cut: true, label: "✕" };
  return delay > 0 ? { label: `+${delay} ms` } : {};
}

/** @param {Etcd} etcd */
function partitionButton(etcd) {
  const side = etcd.members.map((m) => m.name).filter((name) => picked.has(name));
  const possible = side.length > 0 && side.length < etcd.members.length;
  const partition = () => call("member/partition", [side.join(",")]).then(() => picked.clear());
  return commandButton(possible ? "Partition" : "Pick members to partition", `minikube-api member partition ${side.join(",") || "WHO"}`,
    possible && partition, { class: possible ? "primary" : "" });
}

/** @param {Etcd} etcd */
function healButton(etcd) {
  const some = (/** @type {string} */ state) => etcd.members.some((m) => m.state === state);
  const verbs = [etcd.links.length > 0 && "heal", some("paused") && "resume", some("stopped") && "start"].filter(Boolean);
  const heal = async () => {
    for (const verb of verbs) await call(`member/${verb}`, "all");
  };
  const command = verbs.map((verb) => `minikube-api member ${verb} all`).join("; ");
  return commandButton("Heal all", command, verbs.length > 0 && heal, { class: verbs.length > 0 ? "primary" : "" });
}

/**
 * @param {Etcd} etcd
 * @param {Member} member
 */
function row(etcd, { name, state, reason, commit, applied, log = [] }) {
  const own = etcd.links.filter((l) => l.from === name || l.to === name), alone = etcd.members.length === 1;
  const isolated = own.filter((l) => l.cut).length === 2 * (etcd.members.length - 1);
  const delay = () => call("member/delay", { who: name, delay: delayMilliseconds * 1e6 });
  return h("div.member", { key: name, class: state, role: "group", "aria-label": name },
    h("strong", {}, name),
    h("span.number", { title: "commit index" }, commit),
    h("span.number", { title: "applied index" }, applied),
    h("ol.log", { "aria-label": "The end of its log" }, log.map(cell)),
    h("div.actions", {},
      state === "stopped" ? faultButton("Start", "member/start", name) : faultButton("Kill", "member/kill", name),
      state === "paused" ? faultButton("Resume", "member/resume", name) : faultButton("Pause", "member/pause", name, state === "running"),
      faultButton("Isolate", "member/isolate", name, !isolated),
      commandButton("Delay", `minikube-api member delay ${name} ${delayMilliseconds}ms`, !alone && delay, { "aria-label": `Delay ${name}` }),
      faultButton("Heal", "member/heal", name, own.length > 0)),
    reason && h("p.reason.bad", {}, reason));
}

/** @param {Entry} entry */
function cell({ index, term, committed, summary }) {
  return h("li.entry", { class: committed ? "" : "uncommitted", title: `${index}, term ${term}${committed ? "" : ", uncommitted"}: ${summary}` },
    h("b", {}, index < 10000 ? index : `…${String(index).slice(-3)}`), h("small", {}, `t${term}${committed ? "" : " ?"}`));
}
