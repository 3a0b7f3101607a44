// A view describes the page as plain values, and patch changes only what differs, so that the focus, the selection
// and the scrolling survive. A string only ever becomes a text node or an attribute's value, never markup.

/**
 * @typedef {Record<string, string | number | boolean | undefined | Record<string, string | number> | ((event: any) => unknown)>} Attributes
 * @typedef {{tag: string, attributes: Attributes, children: Child[]}} View
 * @typedef {View | string | number | false | null | undefined | Children} Child
 * @typedef {{[index: number]: Child, length: number}} Children
 */

/**
 * Describes an element. Besides real attributes there are key, which identifies it among its siblings, vars, which
 * sets CSS variables, and handlers such as onclick.
 * @param {string} selector a tag and its classes, as in "div.card.wide"
 * @param {Attributes} attributes
 * @param {...Child} children
 * @returns {View}
 */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return { tag, attributes: { ...attributes, class: [...classes, attributes.class].filter(Boolean).join(" ") || undefined }, children };
}

/** @type {WeakMap<Node, {key: string, attributes: Attributes}>} */
const drawn = new WeakMap();

/**
 * Makes an element's children match their description.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patch(parent, children) {
  const wanted = flatten(children, "", new Map());
  const kept = new Map();
  for (const node of [...parent.childNodes]) {
    const key = drawn.get(node)?.key ?? "";
    if (wanted.has(key)) kept.set(key, node);
    else node.remove();
  }
  let next = parent.firstChild;
  for (const [key, view] of wanted) {
    const node = kept.get(key) ?? create(parent, view);
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
    if (typeof view !== "string") {
      setAttributes(node, drawn.get(node)?.attributes ?? {}, view.attributes);
      patch(node, view.children);
    } else if (node.nodeValue !== view) {
      node.nodeValue = view;
    }
    drawn.set(node, { key, attributes: typeof view === "string" ? {} : view.attributes });
  }
}

/**
 * Gives each child a key. Without one of its own, that is its place, counting the children that are left out.
 * @param {Child[]} children
 * @param {string} path
 * @param {Map<string, View | string>} flat
 */
function flatten(children, path, flat) {
  children.forEach((child, i) => {
    if (Array.isArray(child)) flatten(child, `${path}${i}.`, flat);
    else if (typeof child === "string" || typeof child === "number") flat.set(`${path}${i}`, String(child));
    else if (child && "tag" in child) flat.set(`${path}${child.tag}:${child.attributes.key ?? i}`, child);
  });
  return flat;
}

/**
 * @param {Element} parent
 * @param {View | string} view
 */
function create(parent, view) {
  if (typeof view === "string") return document.createTextNode(view);
  return document.createElementNS(view.tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI, view.tag);
}

/**
 * @param {HTMLElement} element
 * @param {Attributes} old
 * @param {Attributes} now
 */
function setAttributes(element, old, now) {
  for (const name of Object.keys({ ...old, ...now })) {
    const value = now[name];
    if (value === old[name] || name === "key") continue;
    if (name.startsWith("on") || name === "checked" || name === "value") Reflect.set(element, name, value ?? null);
    else if (typeof value === "object") Object.entries(value).forEach(([k, v]) => element.style.setProperty(`--${k}`, String(v)));
    else if (value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
}
