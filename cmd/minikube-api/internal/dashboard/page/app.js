// What every part of the page shares: the way to the server, the address, the drawing, and the command bar.

import { h, patch } from "./dom.js";
/** @import { Attributes, Child } from "./dom.js" */

/**
 * Runs one of the control server's actions. The token is in the page's own path.
 * @param {string} action
 * @param {unknown} [argument]
 * @returns {Promise<any>}
 */
export async function call(action, argument = null) {
  const response = await fetch(`control/${action}`, { method: "POST", body: JSON.stringify(argument) });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.json();
}

/** @param {unknown} error */
export const reason = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Returns a part of the address. What is chosen on the page is kept there, so that Back and reloading work.
 * @param {string} name
 */
export const chosen = (name) => new URLSearchParams(location.hash.slice(1)).get(name) ?? "";

/** @param {Record<string, string>} choices */
export const address = (choices) => `#${new URLSearchParams(choices)}`;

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

/** @type {{command: string, outcome: string, tone: string} | undefined} */
let last;
let preview = "";

/**
 * Does something, and shows the command line that does the same.
 * @param {string} command
 * @param {() => Promise<unknown> | unknown} action
 */
export async function perform(command, action) {
  const shown = (last = { command, outcome: "running…", tone: "warn" });
  preview = "";
  redraw();
  try {
    await action();
    Object.assign(shown, { outcome: "✓ done", tone: "good" });
  } catch (error) {
    Object.assign(shown, { outcome: `✕ ${reason(error)}`, tone: "bad" });
  }
  refresh();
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
 * A button that shows its command line when it is pointed at, and when it is pressed.
 * @param {string} label
 * @param {string} command
 * @param {(() => unknown) | false} action
 * @param {Attributes} attributes
 */
export function commandButton(label, command, action, attributes = {}) {
  const show = (/** @type {string} */ text) => () => {
    preview = action ? text : "";
    queueMicrotask(redraw); // A blur may come in the middle of a drawing.
  };
  return button(label, action && (() => perform(command, action)), {
    title: command, onmouseenter: show(command), onfocus: show(command), onmouseleave: show(""), onblur: show(""), ...attributes,
  });
}

/**
 * A button for an action such as member/kill, whose command line has the same words.
 * @param {string} label
 * @param {string} action
 * @param {string} target
 * @param {boolean} possible
 */
export function faultButton(label, action, target, possible = true) {
  const command = `minikube-api ${action.replace("/", " ")} ${target}`;
  return commandButton(label, command, possible && (() => call(action, target)), { "aria-label": `${label} ${target}` });
}

export function commandBar() {
  const previewing = preview !== "" && preview !== last?.command;
  return h("footer.command", {},
    h("span.prompt", { "aria-hidden": true }, "$"),
    previewing && h("code.preview", {}, preview),
    h("span.last", { role: "status", hidden: previewing ? "" : undefined },
      last ? [h("code", { title: last.command }, last.command), h("span.outcome", { class: last.tone }, last.outcome)]
        : h("span.muted", {}, "Each button shows its command line here.")));
}

/**
 * @param {string} label
 * @param {string} text
 * @param {(text: string) => void} change
 */
export function searchBox(label, text, change) {
  const oninput = (/** @type {{target: HTMLInputElement}} */ event) => {
    change(event.target.value);
    refresh();
  };
  return h("input", { type: "search", placeholder: label, "aria-label": label, value: text, spellcheck: false, oninput });
}

/**
 * @param {number} n
 * @param {string} noun
 */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/**
 * Quotes a word for a shell, if it needs that.
 * @param {string} word
 */
export const quote = (word) => (/^[\w./:,=-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** @param {string} namespace */
export const inNamespace = (namespace) => (namespace === "default" ? "" : ` -n ${quote(namespace)}`);

/**
 * A link to an object in the /registry browser.
 * @param {import("./types.js").Stored} object
 * @param {string} label
 */
export function objectLink(object, label = object.namespace === "default" ? object.name : `${object.namespace}/${object.name}`) {
  return h("a.name", { href: address({ tab: "registry", key: object.key }), title: object.key }, label);
}
