// The lesson that the cluster belongs to.

import { h } from "./dom.js";
/** @import { Lesson } from "./types.js" */

/** @param {Lesson} l */
export function lesson({ title, step, steps, prose, command, ended, failure, stopped }) {
  const [tone, standing] = !ended ? ["calm", `A lesson is in charge: step ${step} of ${steps}`]
    : stopped ? ["calm", `The lesson was stopped at step ${step} of ${steps}`]
      : failure ? ["bad", `The lesson failed at step ${step} of ${steps}`] : ["good", "✓ The lesson is complete"];
  return h("section.card.banner.lesson", { "aria-label": "The lesson" },
    h("header", {}, h("h2", {}, title), h("span.badge", { class: tone }, standing)),
    !ended && prose && h("p.prose", {}, prose),
    !ended && command && h("pre.box", {}, `$ ${command}`),
    !stopped && failure && h("pre.box.bad", {}, failure));
}
