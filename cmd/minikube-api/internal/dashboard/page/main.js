// The frame of the page: the tabs, the statements across the top, and the command bar.

import { actual } from "./actual.js";
import { address, chosen } from "./address.js";
import { button, redraw, run, statement } from "./app.js";
import { charts, loadCharts, noteSize } from "./charts.js";
import { commandBar, control, perform, question } from "./commands.js";
import { desired } from "./desired.js";
import { h } from "./dom.js";
import { lab, loadLab } from "./lab.js";
import { lesson } from "./lesson.js";
import { members } from "./members.js";
import { plane } from "./plane.js";
import { player } from "./player.js";
import { loadPod, podStory } from "./pod.js";
import { quorum } from "./quorum.js";
import { replaying } from "./recording.js";
import { loadRegistry, registry } from "./registry.js";
import { attend, call, reason } from "./server.js";
import { loadStage, stage } from "./stage.js";
import { latest, loadLatest, loadTimeline, timeline } from "./timeline.js";
import { animateRequests } from "./traffic.js";
import { clock } from "./words.js";
/** @import { Child } from "./dom.js" */
/** @import { Overview } from "./types.js" */

/** How long, in milliseconds, the program may take over an answer before the page stops passing for live. */
const patience = 3000;

/** @type {{id: string, title: string, has: (o: Overview) => boolean, load: (o: Overview) => Promise<unknown>, view: (o: Overview) => Child}[]} */
const tabs = [
  {
    id: "cluster", title: "Cluster", has: (o) => o.hasCluster, load: (o) => Promise.all([loadLatest(), loadPod(), animateRequests(o)]),
    view: (o) => [members(o), desired(o), chosen("pod") ? podStory() : actual(o), plane(o), latest()],
  },
  { id: "timeline", title: "Timeline", has: (o) => o.hasCluster, load: loadTimeline, view: timeline },
  { id: "registry", title: "/registry", has: (o) => o.hasCluster && !replaying, load: loadRegistry, view: registry },
  { id: "charts", title: "Charts", has: (o) => o.hasCluster, load: loadCharts, view: charts },
  { id: "lab", title: "Raft lab", has: (o) => !replaying || !o.hasCluster, load: loadLab, view: lab },
];

/** @param {Overview} o */
function currentTab(o) {
  const offered = tabs.filter((tab) => tab.has(o));
  return offered.find((tab) => tab.id === chosen("tab")) ?? offered[0];
}

/** @type {Overview | undefined} */
let overview;
let failure = "", ended = false;

async function load() {
  if (ended) return;
  const watchdog = setTimeout(() => {
    failure = "it hangs, or this machine is very busy";
    redraw();
  }, patience);
  try {
    const now = await call("dashboard/overview", chosen("tab") && chosen("tab") !== "cluster" ? {} : { match: chosen("match"), node: chosen("node") });
    await Promise.all([currentTab(now).load(now), loadStage(now)]);
    if (!ended) overview = now;
    failure = "";
    noteSize(now);
  } catch (error) {
    failure = reason(error);
  }
  clearTimeout(watchdog);
}

const root = document.documentElement;
const icon = document.querySelector("link[rel=icon]")?.getAttribute("href") ?? "";
const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);

function switchTheme() {
  root.dataset.theme = isDark() ? "light" : "dark";
  redraw();
}

async function save() {
  const href = URL.createObjectURL(new Blob([await call("dashboard/save")], { type: "text/html" }));
  Object.assign(document.createElement("a"), { href, download: "run.html" }).click();
  URL.revokeObjectURL(href);
}

function health() {
  const seen = overview ? ` This is how it was at ${clock(overview.time)}.` : "";
  if (ended) return statement("calm", "Ended", `The program has ended.${seen}`);
  if (failure) return statement("bad", "No answer", `The program does not answer (${failure}).${seen}`);
  return overview && currentTab(overview).id !== "lab" && quorum(overview);
}

function view() {
  const o = overview, tab = o && currentTab(o), gone = ended || failure !== "";
  Object.assign(control, { live: !replaying && !ended, lessonInCharge: o?.lesson?.ended === false });
  return [
    h("header.top", {},
      h("h1", {}, h("img", { src: icon, alt: "" }), "minikube-api"),
      h("nav", { "aria-label": "Tabs" },
        o && tabs.filter((t) => t.has(o)).map((t) => h("a", { href: address({ tab: t.id }), "aria-current": t === tab ? "page" : undefined }, t.title))),
      control.live && button("Save this run", () => perform("minikube-api dashboard save run.html", save)),
      button(isDark() ? "Light" : "Dark", switchTheme, { "aria-label": `Switch to the ${isDark() ? "light" : "dark"} theme` })),
    question() || health(),
    o?.lesson && lesson(o.lesson),
    o?.run && stage(o.run),
    h("main", { key: tab?.id, class: `${tab?.id}-tab${gone ? " gone" : ""}` }, o && tab?.view(o)),
    replaying ? player() : commandBar(),
  ];
}

attend((last) => {
  [overview, ended] = [last, true];
  redraw();
});
run(load, view);
