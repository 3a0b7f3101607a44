// A Raft cluster as a picture, for the real members and for the lab's nodes.

import { h } from "./dom.js";
/** @import { Attributes, Child } from "./dom.js" */

/**
 * @typedef {{name: string, role: string, term: number, attributes?: Attributes}} Peer
 * @typedef {{cut?: boolean, label?: string}} Wire how the way between two peers is
 * @typedef {{x: number, y: number}} Point
 */

const height = 290;

/**
 * Returns the point that lies a share of the way from a to b.
 * @param {Point} a
 * @param {Point} b
 * @param {number} share
 */
export function along(a, b, share) {
  return { x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share };
}

/**
 * Spreads peers round an ellipse, and stretches it to fill the picture.
 * @param {number} n
 * @param {number} width
 * @param {number} margin
 * @returns {Point[]}
 */
function places(n, width, margin) {
  if (n < 3) return Array.from({ length: n }, (_, i) => ({ x: (width * (i + 1)) / (n + 1), y: height / 2 }));
  const angles = Array.from({ length: n }, (_, i) => (2 * Math.PI * i) / n);
  const lowest = Math.max(...angles.map((a) => 1 - Math.cos(a)));
  return angles.map((a) => ({
    x: width / 2 + ((width / 2 - margin) * Math.sin(a)) / Math.max(...angles.map(Math.sin)),
    y: margin + ((height - 2 * margin) * (1 - Math.cos(a))) / lowest,
  }));
}

/**
 * @param {string} label
 * @param {number} width where the height is 290
 * @param {Peer[]} peers
 * @param {(a: string, b: string) => Wire} between
 * @param {(placeOf: (name: string) => Point) => Child} [over] draws more, on top of the wires
 */
export function ring(label, width, peers, between, over) {
  const scale = peers.length <= 3 ? 1 : peers.length <= 5 ? 0.82 : 0.62;
  const at = places(peers.length, width, 60 * scale + 2);
  const pairs = peers.flatMap((a, i) => peers.slice(0, i).map((b, j) => ({ a, b, from: at[i], to: at[j], ...between(a.name, b.name) })));
  return h("svg.ring", { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": label },
    pairs.map(({ a, b, from, to, cut, label: text }) => {
      const kind = cut ? "cut" : silent(a) || silent(b) ? "silent" : text ? "late" : a.role === "leader" || b.role === "leader" ? "led" : "";
      return h("line.wire", { class: kind, x1: from.x, y1: from.y, x2: to.x, y2: to.y });
    }),
    pairs.map(({ from, to, cut, label: text }) => text && tag(along(from, to, 0.5), text, cut ? "cut" : "late")),
    peers.map((peer, i) => h("g.peer", { key: peer.name, class: peer.role, transform: `translate(${at[i].x} ${at[i].y}) scale(${scale})`, ...peer.attributes },
      h("circle.halo", { r: 59 }),
      h("circle.body", { r: 52 }),
      h("text.title", { y: -12 }, peer.name),
      h("text.role", { y: 9 }, (signs[peer.role] ?? "") + peer.role),
      h("text.term", { y: 29 }, `term ${peer.term}`))),
    over?.((name) => at[peers.findIndex((peer) => peer.name === name)]));
}

/** @type {Record<string, string>} */
const signs = { leader: "★ ", stopped: "✕ ", down: "✕ " };

/** @param {Peer} peer */
const silent = (peer) => ["stopped", "paused", "down"].includes(peer.role);

/**
 * A word in a pill.
 * @param {Point} at
 * @param {string} text
 * @param {string} kind
 * @param {Attributes} attributes
 */
export function tag(at, text, kind, attributes = {}) {
  const half = 4.2 * text.length + 8;
  return h("g.tag", { class: kind, vars: { x: `${at.x}px`, y: `${at.y}px` }, ...attributes },
    h("rect", { x: -half, y: -11, width: 2 * half, height: 22, rx: 11 }), h("text", { y: 4.5 }, text));
}
