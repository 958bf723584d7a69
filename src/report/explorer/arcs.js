// Which of the simulated lookups stands for a key. Each is for the arc of keys that ends at its own.

import { RING_SIZE, counted, data, wrapped } from "./data.js";

/** @import { Band } from "./drawing.js" */

const MOST_KEYS_COUNTED = 4096n;

export class Arcs {
  #ends;
  #routes;

  /** @param {number} origin A position in `lookups.nodes`. */
  constructor(origin) {
    const { nodes, keys, routes } = data.lookups;
    const ends = new Set([...keys.map(BigInt), wrapped(BigInt(nodes[origin].id) - 1n)]);
    this.#ends = [...ends].sort((a, b) => (a < b ? -1 : 1));
    this.#routes = routes[origin];
  }

  /** @param {bigint} key */
  lookup(key) {
    const arc = this.#arcOf(key);
    const [path, steps] = this.#routes[arc];
    const choices = steps.map((step) => data.lookups.steps[step]);
    return { path, steps: choices, ending: this.#ending(arc), tried: this.#ends[arc] };
  }

  /**
   * The arcs on which lookups fail. Of an arc that was only sampled, just its last key.
   * @returns {Band[]}
   */
  failures() {
    return this.#ends.flatMap((upTo, arc) => {
      const kind = this.#ending(arc).outcome;
      const after = data.lookups.isSampled ? wrapped(upTo - 1n) : this.#startOf(arc);
      return kind === "correct" ? [] : { after, upTo, kind };
    });
  }

  /**
   * The keys of a node.
   * @param {number} owner
   * @returns {Band}
   */
  owned(owner) {
    const upTo = BigInt(data.lookups.nodes[owner].id);
    const [last, count] = [this.#arcOf(upTo), this.#ends.length];
    let before = last;
    do before = (before + count - 1) % count;
    while (before !== last && this.#ending(before).owner === owner);
    return { after: this.#ends[before], upTo, kind: "owned" };
  }

  /** How the origin fares, such as `no answer for 3 of the 32 keys`. */
  tally() {
    const { isSampled } = data.lookups;
    const tried = `${counted(this.#ends.length, "key")} that were tried`;
    const shares = Object.entries({ wrong: "a wrong answer", unknown: "no answer" }).flatMap(
      ([kind, fate]) => {
        const bands = this.failures().filter((band) => band.kind === kind);
        const keys = bands.reduce((sum, { after, upTo }) => sum + wrapped(upTo - after), 0n);
        const percent = Number(((100 * Number(keys)) / Number(RING_SIZE)).toPrecision(3));
        const share = isSampled
          ? `${keys} of the ${tried}`
          : `${RING_SIZE <= MOST_KEYS_COUNTED ? `${keys} of the ${RING_SIZE}` : `${percent}% of the`} keys`;
        return keys === 0n ? [] : `${fate} for ${share}`;
      },
    );
    const fates =
      shares.join(", and ") || `the right answer for ${isSampled ? `the ${tried}` : "every key"}`;
    return isSampled ? `${fates}: each node's id, and the key before its own` : fates;
  }

  /** @param {number} arc */
  #ending(arc) {
    return data.lookups.endings[this.#routes[arc][2]];
  }

  /** @param {bigint} key */
  #arcOf(key) {
    return Math.max(
      0,
      this.#ends.findIndex((end) => key <= end),
    );
  }

  /** @param {number} arc */
  #startOf(arc) {
    return this.#ends[(arc + this.#ends.length - 1) % this.#ends.length];
  }
}
