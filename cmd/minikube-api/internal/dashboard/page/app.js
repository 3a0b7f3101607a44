// What every part of the page shares: the loop that loads and draws, and the plain controls.

import { address, choose, chosen } from "./address.js";
import { h, patch } from "./dom.js";
import { replaying } from "./recording.js";
import { fullName } from "./words.js";
/** @import { Attributes, Child } from "./dom.js" */

/** @type {() => Child[]} */
let view = () => [];
let wake = () => {};
let stale = false;

export function redraw() {
  patch(/** @type {Element} */ (document.getElementById("page")), view());
}

/** Draws what is known, and asks the server again at once. */
export function refresh() {
  stale = true;
  redraw();
  wake();
}

/**
 * Loads and draws twice a second, while the page can be seen. One load ends before the next begins.
 * @param {() => Promise<void>} load
 * @param {() => Child[]} describe
 */
export async function run(load, describe) {
  view = describe;
  addEventListener("hashchange", refresh);
  document.addEventListener("visibilitychange", refresh);
  for (;;) {
    stale = false;
    if (!document.hidden) await load().then(redraw);
    if (stale) continue;
    await new Promise((resolve) => {
      wake = () => resolve(null);
      setTimeout(resolve, 500);
    });
  }
}

/**
 * A button that stays in the order of focus when it has nothing to do.
 * @param {string} label
 * @param {(() => unknown) | false} action
 * @param {Attributes} attributes
 */
export function button(label, action, attributes = {}) {
  return h("button", { type: "button", "aria-disabled": action ? undefined : true, onclick: action || undefined, ...attributes }, label);
}

/**
 * A filter, whose text is the address's choice "match".
 * @param {string} label
 */
export function searchBox(label) {
  const oninput = (/** @type {{target: HTMLInputElement}} */ event) => {
    choose({ match: event.target.value });
    refresh();
  };
  return h("input", { type: "search", placeholder: label, "aria-label": label, value: chosen("match"), spellcheck: false, oninput });
}

/**
 * A sentence across the page.
 * @param {"good" | "warn" | "bad" | "calm"} tone
 * @param {string} headline
 * @param {string} text
 * @param {...Child} more
 */
export function statement(tone, headline, text, ...more) {
  const sign = { good: "✓", warn: "!", bad: "✕", calm: "i" }[tone];
  return h("div.statement", { class: tone, role: "status" },
    h("span.sign", { "aria-hidden": true }, sign), h("strong", {}, headline), h("span.said", {}, text), more);
}

/**
 * A link to an object in the /registry browser, which a saved run lacks.
 * @param {import("./types.js").Stored} object
 * @param {string} label
 */
export function objectLink(object, label = fullName(object)) {
  return h("a.name", { href: replaying ? undefined : address({ tab: "registry", key: object.key }), title: object.key }, label);
}
