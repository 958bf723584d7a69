// What the simulator computed. An id is a string, as in results.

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
 * @property {(Pointer & {slots: [number, number], start: string, level: number | null})[]} fingers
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
 * @property {string[]} keys Each origin looked up these, and the key before its own id.
 * @property {boolean} isSampled Whether the keys between them may go another way.
 * @property {[path: number[], steps: number[], ending: number][][]} routes By origin and key.
 * @property {Step[]} steps
 * @property {Ending[]} endings
 * @property {[origin: string, key: string][]} examples
 *
 * @typedef {object} Finding
 * @property {string | null} invariant
 * @property {string} what
 * @property {{id: string, successors: string[]}[]} nodes
 *
 * @typedef {object} Trace
 * @property {string} key
 * @property {string[]} path
 * @property {string | null} answer
 * @property {string} owner
 * @property {Ending["outcome"]} outcome
 * @property {string[]} timeouts
 *
 * @typedef {object} Frame
 * @property {string} at
 * @property {string} title
 * @property {[from: string, to: string] | null} message
 * @property {[node: string, what: string][]} changes
 * @property {string[]} causes The messages and timers that brought those about.
 * @property {Trace | null} lookup
 * @property {Snapshot[]} nodes Those that differ from the frame before.
 * @property {Finding[]} findings
 *
 * @typedef {object} Data
 * @property {number} bits
 * @property {Record<string, string>} names
 * @property {Lookups} lookups
 * @property {{what: string, lookup: [origin: string, key: string] | null}[]} flaws
 * @property {Frame[]} history
 */

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

export const RING_SIZE = 1n << BigInt(data.bits);

/** Every id that the page knows, in ring order. */
export const allIds = inRingOrder(
  [data.lookups, ...data.history].flatMap(({ nodes }) => nodes.map((node) => node.id)),
);

/** @param {string[]} ids */
export function inRingOrder(ids) {
  return [...new Set(ids)].sort((a, b) => (BigInt(a) < BigInt(b) ? -1 : 1));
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
