// The frame of the page: the tabs, the statement of quorum and the command bar.

import { actual, focus } from "./actual.js";
import { address, button, call, chosen, commandBar, reason, redraw, run } from "./app.js";
import { charts, loadCharts, noteSize } from "./charts.js";
import { desired } from "./desired.js";
import { h } from "./dom.js";
import { lab, loadLab } from "./lab.js";
import { members } from "./members.js";
import { plane } from "./plane.js";
import { quorum, statement } from "./quorum.js";
import { loadRegistry, registry } from "./registry.js";
import { latest, loadLatest, loadTimeline, timeline } from "./timeline.js";
import { sendRequests } from "./traffic.js";
/** @import { Child } from "./dom.js" */
/** @import { Overview } from "./types.js" */

/** @type {{id: string, title: string, load: () => Promise<unknown>, view: (overview: Overview) => Child}[]} */
const tabs = [
  {
    id: "cluster", title: "Cluster", load: () => Promise.all([loadLatest(), sendRequests()]),
    view: (o) => [members(o), desired(o), actual(o), plane(o), latest()],
  },
  { id: "timeline", title: "Timeline", load: loadTimeline, view: timeline },
  { id: "registry", title: "/registry", load: loadRegistry, view: registry },
  { id: "charts", title: "Charts", load: loadCharts, view: charts },
  { id: "lab", title: "Raft lab", load: loadLab, view: lab },
];

const currentTab = () => tabs.find((tab) => tab.id === chosen("tab")) ?? tabs[0];

/** @type {Overview | undefined} */
let overview;
let failure = "";

async function load() {
  try {
    const [now] = await Promise.all([call("dashboard/overview", focus), currentTab().load()]);
    [overview, failure] = [now, ""];
    noteSize(now);
  } catch (error) {
    failure = reason(error);
  }
}

const root = document.documentElement;
const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);

function switchTheme() {
  root.dataset.theme = isDark() ? "light" : "dark";
  redraw();
}

function view() {
  const tab = currentTab();
  return [
    h("header.top", {},
      h("h1", {}, h("img", { src: "icon.svg", alt: "" }), "minikube-api"),
      h("nav", { "aria-label": "Tabs" },
        tabs.map((t) => h("a", { href: address({ tab: t.id }), "aria-current": t === tab ? "page" : undefined }, t.title))),
      button(isDark() ? "Light" : "Dark", switchTheme, { "aria-label": `Switch to the ${isDark() ? "light" : "dark"} theme` })),
    failure ? statement("bad", "No answer", `The cluster has stopped, or cannot be reached (${failure}). This is the last that was seen.`)
      : overview && tab.id !== "lab" && quorum(overview),
    h("main", { key: tab.id, class: `${tab.id}-tab` }, overview && tab.view(overview)),
    commandBar(),
  ];
}

run(load, view);
