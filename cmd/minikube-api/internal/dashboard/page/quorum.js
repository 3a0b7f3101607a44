// The one sentence that says whether the cluster can take a write.

import { statement } from "./app.js";
import { count } from "./words.js";
/** @import { Etcd, Overview } from "./types.js" */

/**
 * Returns the leader, unless it has lost its majority and is yet to notice.
 * @param {Etcd} etcd
 */
function trueLeader(etcd) {
  const cutOff = (/** @type {string} */ name) =>
    etcd.links.some((l) => l.cut && ((l.from === name && l.to === etcd.leader) || (l.to === name && l.from === etcd.leader)));
  const following = etcd.members.filter((m) => m.state === "running" && m.role !== "learner" && !cutOff(m.name));
  return following.length >= etcd.majority ? following.find((m) => m.name === etcd.leader) : undefined;
}

/** @param {Overview} overview */
export function quorum({ etcd, running, apiServers }) {
  if (!etcd) return statement("warn", "Existing etcd", "Its members are not this cluster's to show or to break.");
  const touch = `${etcd.connected} of ${count(etcd.voters, "member")} in touch, ${etcd.majority} needed.`;
  const pods = running > 0 ? `, but ${count(running, "Pod")} still ${running === 1 ? "runs" : "run"}` : "";
  const leader = trueLeader(etcd);
  if (!etcd.quorum) return statement("bad", "Quorum lost", `${touch} Nothing can be written${pods}.`);
  if (!leader) return statement("warn", "Electing a leader", `${touch} Writes wait until one of them wins.`);
  if (etcd.alarms.length > 0) return statement("bad", `Alarm: ${etcd.alarms.join(", ")}`, `${touch} etcd refuses writes until it is disarmed.`);
  if (!apiServers.some((s) => s.running)) return statement("bad", "No API server", `${touch} Only etcdctl can write${pods}.`);
  const margin = etcd.tolerates > 0 ? `It can lose ${count(etcd.tolerates, "member")}.` : "One more failure stops all writes.";
  return statement(etcd.connected < etcd.voters ? "warn" : "good", "Quorum", `${touch} ${leader.name} leads term ${leader.term}. ${margin}`);
}
