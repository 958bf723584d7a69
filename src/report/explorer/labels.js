// Where the labels round the ring go.

import { data } from "./data.js";

/** @import { Circle } from "./circle.js" */

const LABEL_HEIGHT = 13;
/** How far outside the ring a label starts. */
export const LABEL_GAP = 14;
const MOST_ROUNDS = 2000;

/**
 * The turn of each label that has room. Names move aside for each other, and numbers give way.
 * @param {Circle} circle
 * @param {string[]} ids The most important first.
 * @returns {Map<string, number>}
 */
export function placeLabels(circle, ids) {
  const spacing = LABEL_HEIGHT / (2 * Math.PI * (circle.radius + LABEL_GAP));
  /** @type {[string, number][]} */
  const wanted = ids.map((id) => [id, circle.turn(id)]);
  if (ids.some((id) => id in data.names) && ids.length * spacing < 1) {
    return new Map(
      spread(
        wanted.toSorted((a, b) => a[1] - b[1]),
        spacing,
      ),
    );
  }
  const placed = new Map();
  for (const [id, turn] of wanted) {
    const isClear = (/** @type {number} */ other) =>
      0.5 - Math.abs(Math.abs(other - turn) - 0.5) > spacing;
    if ([...placed.values()].every(isClear)) placed.set(id, turn);
  }
  return placed;
}

/**
 * Pushes neighbours apart until none overlap.
 * @param {[string, number][]} labels In ring order.
 * @param {number} spacing
 */
function spread(labels, spacing) {
  for (let round = 0, isCrowded = true; isCrowded && round < MOST_ROUNDS; round++) {
    isCrowded = false;
    for (const [at, label] of labels.entries()) {
      const next = labels[(at + 1) % labels.length];
      const lack = spacing - (next[1] + (next === labels[0] ? 1 : 0) - label[1]);
      if (lack < spacing / 100) continue;
      [label[1], next[1], isCrowded] = [label[1] - lack / 2, next[1] + lack / 2, true];
    }
  }
  return labels;
}
