// The buttons that do something, and the bar that shows the command line of each.

import { button, redraw, refresh, statement } from "./app.js";
import { h } from "./dom.js";
import { call, reason } from "./server.js";
/** @import { Attributes } from "./dom.js" */

/** Whether the buttons reach a program, and whether a lesson relies on the cluster staying as it left it. */
export const control = { live: true, lessonInCharge: false };

/** @type {{command: string, outcome: string, tone: string} | undefined} */
let last;
/** @typedef {{command: string, action: () => unknown} | undefined} Asked what waits for a yes */
/** @type {Asked} */
let asked;
let preview = "";

/** The result of an action that the program has only begun, and that may yet fail. */
export const underWay = Symbol("under way");

/**
 * Does something, and shows the command line that does the same.
 * @param {string} command
 * @param {() => Promise<unknown> | unknown} action
 */
export async function perform(command, action) {
  const shown = (last = { command, outcome: "running…", tone: "warn" });
  [preview, asked] = ["", undefined];
  redraw();
  try {
    Object.assign(shown, (await action()) === underWay ? { outcome: "asked for", tone: "muted" } : { outcome: "✓ done", tone: "good" });
  } catch (error) {
    Object.assign(shown, { outcome: `✕ ${reason(error)}`, tone: "bad" });
  }
  refresh();
}

/** @param {Asked} what */
function ask(what) {
  asked = what;
  redraw();
  if (what) /** @type {HTMLElement | null} */ (document.querySelector(".statement .primary"))?.focus();
}

export function question() {
  if (!asked) return false;
  const { command, action } = asked;
  return statement("warn", "A lesson is in charge", `Its next step may fail after this: ${command}`,
    button("Leave it", () => ask(undefined), { class: "primary" }), button("Do it anyway", () => perform(command, action)));
}

/**
 * A button that changes the cluster. It shows its command line when it is pointed at, and when it is pressed.
 * @param {string} label
 * @param {string} command
 * @param {(() => unknown) | false} action
 * @param {Attributes} attributes
 */
export function commandButton(label, command, action, attributes = {}) {
  const possible = control.live && action;
  const show = (/** @type {string} */ text) => () => {
    preview = possible ? text : "";
    queueMicrotask(redraw); // A blur may come in the middle of a drawing.
  };
  return button(label, possible && (() => (control.lessonInCharge ? ask({ command, action: possible }) : perform(command, possible))), {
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
