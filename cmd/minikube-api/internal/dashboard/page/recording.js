// A saved run. It answers the page's questions as the program did at one moment.

/** @import { Chain, Figures, Line, Overview } from "./types.js" */

const text = document.getElementById("recording")?.textContent;
export const replaying = text !== undefined;

/** @type {{frames: Partial<Overview>[], timeline: {lines: Line[], chains: Record<string, Chain>, figures: Figures}}} */
const { frames = [], timeline } = JSON.parse(text ?? "{}");

/** A frame has only what differs from the one before. @type {Overview[]} */
export const moments = [];
for (const frame of frames) moments.push(/** @type {Overview} */ ({ ...moments.at(-1), ...frame }));

export const position = { at: 0 };

const now = () => Date.parse(moments[position.at].time);
const past = (/** @type {Line} */ line) => Date.parse(line.time) <= now();
const isTurn = (/** @type {Line} */ line) => line.kind === "fault" || line.kind === "election";

/** @type {Record<string, (argument: any) => unknown>} */
const answers = {
  "dashboard/overview": () => moments[position.at],
  "trace/list": ({ match = "", limit = Infinity, before = Infinity, turns = false }) => {
    const matches = (/** @type {Line} */ l) => `rev ${l.revision} ${l.text}`.toLowerCase().includes(match.trim().toLowerCase());
    const found = timeline.lines.filter((l) => past(l) && l.number < before && (isTurn(l) || (!turns && matches(l))));
    const lines = found.slice(-limit);
    return { lines, earlier: found.length > limit ? lines[0].number : 0 };
  },
  "trace/follow": (write) => {
    if (!timeline.chains[write]) throw new Error("A saved run follows only the latest writes by which a user set a controller to work.");
    return timeline.chains[write];
  },
  "trace/figures": () => ({ seconds: timeline.figures.seconds.filter((s) => s.unix + 1 <= now() / 1000), turns: timeline.figures.turns.filter(past) }),
};

/**
 * @param {string} action
 * @param {unknown} argument
 */
export function recall(action, argument) {
  if (!answers[action]) throw new Error("This is a saved run, with no cluster behind it.");
  return answers[action](argument);
}
