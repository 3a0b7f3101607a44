// The keys under /registry, and the story of one of them.

import { address, chosen } from "./address.js";
import { button, refresh, searchBox } from "./app.js";
import { h } from "./dom.js";
import { call, reason } from "./server.js";
import { count, quote } from "./words.js";
/** @import { Listing, Owner, Revision, Story } from "./types.js" */

/** @type {Listing} */
let listing = { loaded: false, folders: [], keys: [], more: 0 };
let listed = "";
/** The key of the one Secret whose values have been asked for. */
let revealed = "";
/** @type {{key: string, reveal: boolean, story?: Story, error?: string} | undefined} */
let shown;

addEventListener("hashchange", () => (revealed = ""));

const folder = () => chosen("folder") || (chosen("key").split("/")[2] ?? "");

/** @param {Record<string, string>} choices */
const filtered = (choices) => address({ tab: "registry", match: chosen("match"), ...choices });

export async function loadRegistry() {
  const key = chosen("key"), reveal = revealed === key;
  [listed, listing, shown] = await Promise.all([
    folder(),
    call("dashboard/keys", { folder: folder(), match: chosen("match") }),
    key ? call("dashboard/object", { key, at: Number(chosen("at")) || 0, reveal })
      .then((story) => ({ key, reveal, story }), (error) => ({ key, reveal, error: reason(error) })) : undefined,
  ]);
}

export function registry() {
  const link = (/** @type {Record<string, string>} */ choices, /** @type {boolean} */ current, /** @type {string} */ label, /** @type {number | string} */ figure) =>
    h("li", { key: label }, h("a.row", { href: filtered(choices), title: label, "aria-current": current ? true : undefined },
      h("span.name", {}, label), h("span.number.muted", {}, figure)));
  const prefix = folder() ? `/registry/${folder()}/` : "/registry/";
  return [
    h("section.card.browser", {},
      h("header", {}, h("h2", {}, "/registry ", h("small", {}, "etcd's keys")), searchBox("Filter keys")),
      h("ul.scroll.choices", { "aria-label": "Folders" },
        !listing.loaded ? h("li.muted", {}, "Loading…") : link({}, !folder(), "everything", listing.folders.reduce((sum, f) => sum + f.count, 0)),
        listing.folders.map((f) => link({ folder: f.name }, f.name === folder(), f.name, f.count))),
      h("ul.scroll.choices", { "aria-label": "Keys" },
        listed === folder() && listing.keys.map((k) => link({ key: k.key }, k.key === chosen("key"), k.key.replace(prefix, ""), `${k.deleted ? "deleted at " : ""}rev ${k.revision}`)),
        listing.more > 0 && h("li.muted", {}, `and ${count(listing.more, "more key")}; filter to find one`))),
    object(),
  ];
}

function object() {
  const key = chosen("key"), at = chosen("at");
  // What was loaded for another choice is not shown, so a Secret is hidden the moment that is asked.
  const { story, error } = shown?.key === key && (!shown.reveal || revealed === key) ? shown : {};
  if (!key) return h("section.card.object", {}, h("p.empty", {}, "Pick a key, to see each of its revisions as a diff, and who owns which field."));
  const toggle = () => {
    revealed = revealed ? "" : key;
    refresh();
  };
  return h("section.card.object", {},
    h("header", {}, h("h2.name", { title: `minikube-api etcdctl get ${quote(key)}` }, key, at && h("small", {}, ` as of revision ${at}`)),
      at && h("a", { href: filtered({ key }) }, "Show it now"),
      key.startsWith("/registry/secrets/") && button(revealed ? "Hide values" : "Show values", toggle)),
    error && h("p.empty.bad", {}, error),
    story?.revisions.length === 0 && absent(story, key, Number(at)),
    story && story.revisions.length > 0 && h("div.halves", { key },
      h("div.scroll", { tabindex: 0, role: "region", "aria-label": "Revisions" },
        h("h3", {}, "Revisions"), story.revisions.map(revision),
        story.earlier > 0 && h("a", { href: filtered({ key, at: String(story.earlier) }) }, "Earlier revisions"),
        story.compacted && h("p.muted", {}, "etcd has compacted away what came before.")),
      h("div.scroll", { tabindex: 0, role: "region", "aria-label": "Field owners and value" },
        h("h3", {}, "Field owners"), story.owners.length > 0 ? story.owners.map(owner) : h("p.muted", {}, "It has no managedFields."),
        h("h3", {}, story.revisions[0].deleted ? "Last value" : "Value"), h("pre.box.value", {}, story.text.join("\n")))));
}

/**
 * @param {Story} story
 * @param {string} key
 * @param {number} at
 */
function absent(story, key, at) {
  if (story.compacted) return h("p.empty", {}, "etcd has compacted that revision away.");
  return h("p.empty", {}, at ? "It does not exist at this revision. " : "There is no such key now.",
    at > 1 && h("a", { href: filtered({ key, at: String(at - 1) }) }, "Show the revision before"));
}

/** @type {Record<string, string>} */
const changes = { "+": "added", "-": "removed", "@": "skipped" };

/** @param {Revision} r */
function revision({ revision: number, writer, created, deleted, diff }) {
  return h("div.box.change", { key: number },
    h("div.row", {}, h("b", {}, `rev ${number}`), h("span.name.muted", {}, deleted ? "deleted" : created ? "created" : "changed", writer && ` by ${writer}`),
      writer && h("a", { href: address({ tab: "timeline", write: String(number) }) }, "Follow")),
    diff?.length === 0 && h("p.muted", {}, "Nothing that is shown here changed."),
    diff && h("pre", {}, diff.map((text) => h("div", { class: changes[text[0]] }, text === "@" ? "⋯" : `${text[0]} ${text.slice(1)}`))));
}

/** @param {Owner} o */
function owner({ manager, operation, subresource, fields, more }) {
  return h("details.box", { key: `${manager} ${operation} ${subresource}` },
    h("summary", {}, h("b", {}, manager), h("span.muted", {}, ` ${operation}${subresource && ` of ${subresource}`}, ${count(fields.length + more, "field")}`)),
    h("pre", {}, fields.join("\n"), more > 0 && `\n… and ${more} more`));
}
