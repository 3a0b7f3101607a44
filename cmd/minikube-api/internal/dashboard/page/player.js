// The controls of a saved run.

import { button, refresh } from "./app.js";
import { h } from "./dom.js";
import { moments, position } from "./recording.js";
import { clock } from "./words.js";

/** The timer that moves on to the next moment, while the run plays. */
let playing = 0;

/** @param {number} at */
function play(at) {
  position.at = at;
  const [now, next] = moments.slice(at, at + 2).map((moment) => Date.parse(moment.time));
  // Nothing was recorded while no page was open, and nobody wants to sit through that.
  playing = next ? setTimeout(() => play(at + 1), Math.min(next - now, 1000)) : 0;
  refresh();
}

/** @param {number} at */
function stop(at) {
  clearTimeout(playing);
  [playing, position.at] = [0, at];
  refresh();
}

export function player() {
  const { at } = position, last = moments.length - 1;
  const oninput = (/** @type {{target: HTMLInputElement}} */ { target }) => stop(target.valueAsNumber);
  return h("footer.command.player", {},
    playing ? button("Pause the replay", () => stop(at)) : button("Play the replay", () => play(at < last ? at : 0), { class: "primary" }),
    h("input", { type: "range", min: 0, max: last, value: at, "aria-label": "The moment that is shown", oninput }),
    h("time", {}, `A saved run, at ${clock(moments[at].time)}`));
}
