// Draws hops and pointers.

import { between, toward, xy } from "./circle.js";
import { svg } from "./dom.js";

/**
 * @import { Circle, Point } from "./circle.js"
 *
 * @typedef {object} Arrow
 * @property {string} from
 * @property {string} to
 * @property {keyof typeof ARROWS} kind
 * @property {string} [label]
 * @property {boolean} [isDim]
 */

/** What the legend calls each kind. Later arrows are drawn over earlier ones. */
export const ARROWS = {
  finger: "finger, by number",
  "bad-finger": "stale or dead finger",
  former: "former successor",
  later: "later successor",
  predecessor: "predecessor",
  successor: "successor",
  astray: "wrong successor",
  dead: "dead successor",
  untaken: "hop not made",
  silent: "no reply",
  message: "message",
  hop: "hop",
  answer: "answer",
  "wrong-answer": "wrong answer",
};

/**
 * @param {Circle} circle
 * @param {Arrow[]} arrows
 */
export function drawArrows(circle, arrows) {
  const order = Object.keys(ARROWS);
  const layered = arrows.toSorted((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
  return [
    ...layered.map((arrow) => drawArrow(circle, arrow)),
    ...drawArrowLabels(circle, layered.toReversed()),
  ];
}

/**
 * @param {Circle} circle
 * @param {Arrow} arrow
 */
function drawArrow(circle, { from, to, kind, isDim }) {
  const curve = circle.curve(circle.turn(from), circle.turn(to));
  const shape = arrowAlong(curve, Math.min(11, 3 + 1.4 * circle.nodeRadius));
  const classes = `arrow ${kind}${isDim ? " dim" : ""}`;
  return svg("g", { class: classes, "data-from": from, "data-to": to }, ...shape);
}

/**
 * @param {Point[]} curve
 * @param {number} length That of the head.
 */
export function arrowAlong([start, first, second, tip], length) {
  const neck = toward(tip, second, length);
  const [dx, dy] = [0.42 * (tip.y - neck.y), 0.42 * (neck.x - tip.x)];
  const barbs = [1, -1].map((side) => ({ x: neck.x + side * dx, y: neck.y + side * dy }));
  return [
    svg("path", { d: `M${xy(start)}C${[first, second, neck].map(xy).join(" ")}` }),
    svg("polygon", { points: [tip, ...barbs].map(xy).join(" ") }),
  ];
}

/**
 * Halfway along each arrow that has a label, and room for it.
 * @param {Circle} circle
 * @param {Arrow[]} arrows The most important first.
 */
function drawArrowLabels(circle, arrows) {
  /** @type {Point[]} */
  const taken = [];
  return arrows.flatMap(({ from, to, kind, label, isDim }) => {
    if (!label) return [];
    const [start, first, second, tip] = circle.curve(circle.turn(from), circle.turn(to));
    const at = between(between(start, tip, 0.5), between(first, second, 0.5), 0.75);
    const isCramped = Math.hypot(tip.x - start.x, tip.y - start.y) < 30;
    const place = isCramped ? toward(at, { x: 0, y: 0 }, 13) : at;
    if (taken.some(({ x, y }) => Math.hypot(x - place.x, y - place.y) < 22)) return [];
    taken.push(place);
    const classes = `note ${kind}${isDim ? " dim" : ""}`;
    const parts = [svg("circle", { r: 9.5 }), svg("text", {}, label)];
    return svg("g", { class: classes, transform: `translate(${xy(place)})` }, ...parts);
  });
}
