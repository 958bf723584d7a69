// What the simulator computed, and how its ids are written. An id is a string, as in results.

/**
 * @typedef {object} Pointer
 * @property {string | null} to
 * @property {"dead" | "unreachable" | "missing" | "placeholder" | "stale"} [fault]
 * @property {string} [truth] What a stale one should name.
 *
 * @typedef {object} Snapshot
 * @property {string} id
 * @property {"member" | "joining" | "unreachable" | "gone"} standing
 * @property {boolean} isCutOff
 * @property {Pointer[]} successors
 * @property {Pointer | null} predecessor
 * @property {(Pointer & {slots: [number, number], start: string})[]} fingers
 *
 * @typedef {object} Step Here and in an ending, a number is a position in `lookups.nodes`.
 * @property {number} node
 * @property {[number, "taken" | "silent" | "untaken"] | null} hop
 * @property {string} reason
 * @property {[node: number, knownAs: string, finding: string][]} examined
 *
 * @typedef {object} Ending
 * @property {"correct" | "wrong" | "unknown"} outcome
 * @property {number} owner
 * @property {number | null} answer
 * @property {string | null} cause
 * @property {number[]} silentOwners
 *
 * @typedef {object} Lookups
 * @property {Snapshot[]} nodes
 * @property {[path: number[], steps: number[], ending: number][][]} routes By origin and arc.
 * @property {Step[]} steps
 * @property {Ending[]} endings
 * @property {[origin: string, key: string][]} examples
 *
 * @typedef {object} Finding
 * @property {string | null} invariant
 * @property {string} what
 * @property {{id: string, successors: string[]}[]} nodes
 *
 * @typedef {object} Frame
 * @property {string} at
 * @property {string} title
 * @property {[from: string, to: string] | null} message
 * @property {[node: string, what: string][]} changes
 * @property {Snapshot[]} nodes Those that differ from the frame before.
 * @property {Finding[]} findings
 */

/** @type {{bits: number, lookups: Lookups, history: Frame[]}} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

export const RING_SIZE = 1n << BigInt(data.bits);

const LONG_ID = /\b(0x[0-9a-f]{6,}|(?<!\.)\d{8,})\b/g;
const FEWEST_DIGITS = 4;

/** Every id that the page knows, in ring order. */
export const allIds = inRingOrder(
  [data.lookups, ...data.history].flatMap(({ nodes }) => nodes.map((node) => node.id)),
);

/** Enough to tell the nodes apart. */
const digitsShown = (() => {
  const long = allIds.filter((id) => id.match(LONG_ID)).map(inHex);
  let digits = FEWEST_DIGITS;
  while (new Set(long.map((hex) => hex.slice(0, digits))).size < long.length) digits++;
  return digits;
})();

/** @param {string[]} ids */
export function inRingOrder(ids) {
  return [...new Set(ids)].sort((a, b) => (BigInt(a) < BigInt(b) ? -1 : 1));
}

/** @param {bigint} id */
export function spell(id) {
  return data.bits <= 64 ? id.toString() : `0x${id.toString(16)}`;
}

/**
 * Cuts the long ids in a text to their leading digits.
 * @param {string} text
 */
export function brief(text) {
  return text.replace(LONG_ID, (id) => {
    const hex = inHex(id);
    return hex.length > digitsShown ? `${hex.slice(0, digitsShown)}…` : `0x${hex}`;
  });
}

/**
 * Makes a clause brief, and gives it a capital unless it starts with an id.
 * @param {string} clause
 */
export function sentence(clause) {
  return brief(clause.replace(/^[a-z]/, (first) => first.toUpperCase()));
}

/** @param {bigint} position */
export function wrapped(position) {
  return BigInt.asUintN(data.bits, position);
}

/**
 * @param {number | bigint} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${Number(count) === 1 ? "" : "s"}`;
}

/** @param {string} id */
function inHex(id) {
  return BigInt(id)
    .toString(16)
    .padStart(Math.ceil(data.bits / 4), "0");
}
