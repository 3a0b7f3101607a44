// The way to the program, or in a saved run to the recording that stands in for it.

import { recall, replaying } from "./recording.js";
/** @import { Overview } from "./types.js" */

/**
 * Runs one of the control server's actions. The token is in the page's own path.
 * @param {string} action
 * @param {unknown} [argument]
 * @returns {Promise<any>}
 */
export async function call(action, argument = null) {
  if (replaying) return recall(action, argument);
  const response = await fetch(`control/${action}`, { method: "POST", body: JSON.stringify(argument) });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.json();
}

/** @param {unknown} error */
export const reason = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Has the program record the run, and say so if it ends in good order.
 * @param {(last: Overview) => void} ended
 */
export function attend(ended) {
  if (!replaying) new WebSocket(new URL("presence", location.href).href.replace(/^http/, "ws")).onmessage = ({ data }) => ended(JSON.parse(data));
}
