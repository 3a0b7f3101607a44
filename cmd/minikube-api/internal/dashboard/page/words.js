// Numbers, times and names, as people and shells read them.

/**
 * @param {number} n
 * @param {string} noun
 */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string | number} time */
export const clock = (time) => new Date(time).toLocaleTimeString("en-GB");

/** @param {number} ms */
export const duration = (ms) => (Math.abs(ms) >= 1000 ? `${(ms / 1000).toFixed(1)} s` : `${ms.toFixed(Math.abs(ms) < 10 && ms % 1 ? 1 : 0)} ms`);

/**
 * Quotes a word for a shell, if it needs that.
 * @param {string} word
 */
export const quote = (word) => (/^[\w./:,=-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** @param {string} namespace */
export const inNamespace = (namespace) => (namespace === "default" ? "" : ` -n ${quote(namespace)}`);

/** @param {{namespace: string, name: string}} object */
export const fullName = ({ namespace, name }) => (namespace === "default" || !namespace ? name : `${namespace}/${name}`);
