// Where things are on the drawing. A turn is a share of the way round, clockwise from the top.

import { RING_SIZE, data, wrapped } from "./data.js";
import { caption, widthOf } from "./spelling.js";

/** @typedef {{x: number, y: number}} Point */

const DISC = { largest: 17, smallest: 11, longestLabel: 3, margin: 30 };
const DOT = { largest: 6, smallest: 2.5, margin: 14 };
const KEY_MARGIN = 34;
/** The width of a character of a label that stands outside the ring. */
const CHARACTER = 7.5;
const FINENESS = 2 ** 40;

export class Circle {
  /**
   * @param {string[]} ids In ring order.
   * @param {boolean} isEven Whether the nodes are evenly spaced, and not to scale.
   * @param {number} size The width of the drawing.
   * @param {boolean} hasKey
   */
  constructor(ids, isEven, size, hasKey) {
    const outer = size / 2 - (hasKey ? KEY_MARGIN : 0);
    this.size = size;
    this.positions = ids.map(BigInt);
    this.isEven = isEven;
    const turns = this.positions.map((id) => this.turn(id));
    const gaps = turns.map((turn, at) => (turns[at + 1] ?? turns[0] + 1) - turn);
    const room = Math.min(...gaps) * Math.PI * (outer - DISC.margin) - 1;
    const longest = Math.max(...ids.map((id) => widthOf(caption(id))));
    /** Whether each node is a disc with its id inside, or a dot with its id beside it. */
    this.hasDiscs =
      room >= DISC.smallest && longest <= DISC.longestLabel && !ids.some((id) => id in data.names);
    this.radius = outer - (this.hasDiscs ? DISC.margin : DOT.margin + longest * CHARACTER);
    this.nodeRadius = this.hasDiscs
      ? Math.min(room, DISC.largest)
      : Math.max(DOT.smallest, Math.min(DOT.largest, (2 * this.radius) / ids.length));
  }

  /** @param {bigint | string} position */
  turn(position) {
    const key = BigInt(position);
    if (!this.isEven) return Number(key) / Number(RING_SIZE);
    const count = this.positions.length;
    const before = (this.positions.findLastIndex((id) => id <= key) + count) % count;
    const share = Number(wrapped(key - this.positions[before])) / Number(this.#gapAfter(before));
    return (before + share) / count;
  }

  /**
   * The position on the ring that lies nearest to the direction of a point.
   * @param {Point} point
   */
  positionAt({ x, y }) {
    const turn = (Math.atan2(x, -y) / (2 * Math.PI) + 1) % 1;
    if (!this.isEven) return wrapped(shareOf(RING_SIZE, turn));
    const along = turn * this.positions.length;
    const before = Math.floor(along);
    return wrapped(this.positions[before] + shareOf(this.#gapAfter(before), along - before));
  }

  /**
   * @param {number} turn
   * @param {number} outward How far outside the ring.
   * @returns {Point}
   */
  point(turn, outward = 0) {
    const [angle, radius] = [2 * Math.PI * turn, this.radius + outward];
    return { x: radius * Math.sin(angle), y: -radius * Math.cos(angle) };
  }

  /**
   * The outline of an arrow between two nodes, as the four points of a Bézier curve. It bows
   * inward, and differently each way, so that a pair of arrows stays apart.
   * @param {number} from
   * @param {number} to
   * @returns {Point[]}
   */
  curve(from, to) {
    const reach = Math.max(3.2 * this.nodeRadius, 14);
    const clockwise = (to - from + 1) % 1;
    const [start, end] = [this.point(from), this.point(to)];
    let pulls;
    if (clockwise === 0) {
      pulls = [0.03, -0.03].map((aside) => this.point(from + aside, -reach - 24));
    } else {
      // One that passes near the centre is nearly straight, so that a node's chords do not cross.
      const offCentre = Math.cos(Math.PI * clockwise);
      const length = Math.hypot(end.x - start.x, end.y - start.y);
      const bow = Math.max(reach, 0.3 * length) * Math.max(Math.abs(offCentre), 0.2);
      const chord = this.radius * (offCentre - 1);
      const apex = this.point(from + clockwise / 2, chord + (clockwise > 0.5 ? 1.7 * bow : -bow));
      pulls = [start, end].map((tip) => between(tip, apex, 2 / 3));
    }
    const clear = this.nodeRadius + 2;
    return [toward(start, pulls[0], clear), ...pulls, toward(end, pulls[1], clear)];
  }

  /** @param {number} at */
  #gapAfter(at) {
    const next = this.positions[(at + 1) % this.positions.length];
    return wrapped(next - this.positions[at]) || RING_SIZE;
  }
}

/**
 * @param {Point} from
 * @param {Point} to
 * @param {number} share
 */
export function between(from, to, share) {
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

/**
 * @param {Point} from
 * @param {Point} to
 * @param {number} distance
 */
export function toward(from, to, distance) {
  return between(from, to, distance / (Math.hypot(to.x - from.x, to.y - from.y) || 1));
}

/**
 * @param {bigint} whole
 * @param {number} share
 */
function shareOf(whole, share) {
  const fineness = BigInt(FINENESS);
  return (whole * BigInt(Math.round(share * FINENESS)) + fineness / 2n) / fineness;
}

/**
 * As SVG writes it.
 * @param {Point} point
 */
export function xy({ x, y }) {
  return `${x.toFixed(1)} ${y.toFixed(1)}`;
}
