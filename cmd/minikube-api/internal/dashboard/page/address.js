// What is chosen on the page is kept in its address, so that Back, reloading and a copied link all work.

const all = () => new URLSearchParams(location.hash.slice(1));

/** @param {string} name */
export const chosen = (name) => all().get(name) ?? "";

/**
 * The address with these choices and no others.
 * @param {Record<string, string>} choices
 */
export const address = (choices) => `#${new URLSearchParams(Object.entries(choices).filter(([, value]) => value))}`;

/**
 * The present address, with some choices changed. An empty one is taken out.
 * @param {Record<string, string>} changes
 */
export const here = (changes) => address({ ...Object.fromEntries(all()), ...changes });

/**
 * Changes choices without a step for Back, which each typed letter would otherwise be.
 * @param {Record<string, string>} changes
 */
export const choose = (changes) => history.replaceState(null, "", here(changes));
