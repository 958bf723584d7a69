// Draws a picture of the ring, and a legend of what is in it. Each kind of thing differs from the
// others in its shape or its dashes, and not only in its colour.

import { ARROWS, arrowAlong, drawArrows } from "./arrows.js";
import { Circle, xy } from "./circle.js";
import { RING_SIZE } from "./data.js";
import { find, html, refill, svg } from "./dom.js";
import { NODES, drawMarks, nodeShape } from "./marks.js";
import { brief, spell } from "./spelling.js";

/**
 * @import { Arrow } from "./arrows.js"
 * @import { Mark } from "./marks.js"
 * @typedef {{after: bigint, upTo: bigint, kind: keyof typeof BANDS}} Band
 *
 * @typedef {object} Picture
 * @property {string[]} ids All that have a place kept for them, in ring order.
 * @property {Mark[]} marks
 * @property {Arrow[]} arrows
 * @property {Band[]} bands
 * @property {bigint} [key]
 * @property {boolean} [isFaded]
 */

const BANDS = {
  owned: "the owner's keys",
  wrong: "keys answered wrongly",
  unknown: "keys with no answer",
};
const MOST_TICKS = 64n;
const SIZES = { least: 400, most: 580 };

export class Drawing {
  #root = find("ring", SVGSVGElement);
  /** @type {Circle | undefined} */
  #circle;

  /** Whether the last picture had room to write each node's id inside it. */
  get isRoomy() {
    return this.#circle?.hasDiscs;
  }

  /**
   * @param {Picture} picture
   * @param {boolean} isEven
   */
  draw(picture, isEven) {
    const { ids, marks, arrows, bands, key } = picture;
    // A narrow screen gets a smaller ring, so that its text stays legible.
    const size = Math.max(SIZES.least, Math.min(SIZES.most, this.#root.clientWidth));
    const circle = (this.#circle = new Circle(ids, isEven, size, key !== undefined));
    const { radius } = circle;
    this.#root.setAttribute("viewBox", `${-size / 2} ${-size / 2} ${size} ${size}`);
    this.#root.classList.toggle("dots", !circle.hasDiscs);
    this.#root.classList.toggle("faded", picture.isFaded ?? false);
    find("picture", SVGGElement).replaceChildren(
      svg("circle", { class: "track", r: radius }),
      ...bands.map((band) => drawBand(circle, band)),
      ...drawTicks(circle),
      ...drawArrows(circle, arrows),
      ...(key === undefined ? [] : drawStem(circle, key)),
    );
    find("rail", SVGCircleElement).setAttribute("r", `${radius + 10}`);
    find("marks", SVGGElement).replaceChildren(...drawMarks(circle, marks));
    if (key !== undefined) drawHandle(circle, key);
    refill("legend", ...drawLegend(picture));
  }

  /** @param {MouseEvent} event */
  positionUnder({ clientX, clientY }) {
    const point = new DOMPoint(clientX, clientY);
    return this.#circle?.positionAt(point.matrixTransform(this.#root.getScreenCTM()?.inverse()));
  }
}

/** @param {Circle} circle */
function drawTicks(circle) {
  const count = RING_SIZE <= MOST_TICKS ? Number(RING_SIZE) : Number(!circle.isEven);
  return Array.from({ length: count }, (_, position) => {
    const ends = [-4, 4].map((outward) => circle.point(circle.turn(BigInt(position)), outward));
    return svg("path", { class: "tick", d: `M${ends.map(xy).join("L")}` });
  });
}

/**
 * @param {Circle} circle
 * @param {Band} band
 */
function drawBand(circle, { after, upTo, kind }) {
  const from = circle.turn(after);
  const length = after === upTo ? 1 : (circle.turn(upTo) - from + 1) % 1;
  // In two halves, since one arc cannot go all the way round.
  const stops = [0, 0.5, 1].map((share) => xy(circle.point(from + share * length)));
  const arc = `A${circle.radius} ${circle.radius} 0 0 1 `;
  return svg("path", { class: `band ${kind}`, d: `M${stops.join(arc)}` });
}

/**
 * @param {Circle} circle
 * @param {bigint} key
 */
function drawStem(circle, key) {
  const turn = circle.turn(key);
  const [foot, top] = [circle.point(turn), circle.point(turn, handleHeight(circle))];
  return [
    svg("path", { class: "stem", d: `M${xy(foot)}L${xy(top)}` }),
    svg("circle", { class: "foot", cx: foot.x, cy: foot.y, r: circle.hasDiscs ? 5 : 3 }),
  ];
}

/** @param {Circle} circle */
function handleHeight(circle) {
  return circle.size / 2 - circle.radius - 20;
}

/**
 * @param {Circle} circle
 * @param {bigint} key
 */
function drawHandle(circle, key) {
  const [handle, name] = [find("handle", SVGGElement), spell(key)];
  const place = circle.point(circle.turn(key), handleHeight(circle));
  handle.setAttribute("transform", `translate(${xy(place)})`);
  handle.setAttribute("aria-valuenow", `${(100 * Number(key)) / Number(RING_SIZE)}`);
  handle.setAttribute("aria-valuetext", brief(name));
  // The shapes stay, because a finger may be on one.
  find("handle-name", SVGTextElement).textContent = name.length > 3 ? "key" : name;
}

/** @param {Picture} picture */
function drawLegend({ marks, arrows, bands, key }) {
  /** @type {(name: string, classes: string, parts: Element[]) => Element} */
  const entry = (name, classes, parts) => {
    const sample = svg("g", { class: classes }, ...parts);
    return html(
      "li",
      {},
      svg("svg", { viewBox: "-16 -12 32 24", "aria-hidden": "true" }, sample),
      name,
    );
  };
  /** @type {<K extends string>(names: Record<K, string>, used: K[]) => K[]} */
  const inUse = (names, used) => {
    const order = Object.keys(names);
    const named = [...new Set(used)].filter((kind) => names[kind]);
    return named.sort((a, b) => order.indexOf(a) - order.indexOf(b));
  };
  const line = [-15, -5, 0, 15].map((x) => ({ x, y: 0 }));
  return [
    ...(key === undefined
      ? []
      : [entry("key", "pin", [svg("path", { d: "M0 -9L9 0L0 9L-9 0Z" })])]),
    ...inUse(
      NODES,
      marks.flatMap((mark) => mark.roles),
    ).map((role) => entry(NODES[role], `node ${role}`, nodeShape(6.5, [role]))),
    ...inUse(
      ARROWS,
      arrows.map((arrow) => arrow.kind),
    ).map((kind) => entry(ARROWS[kind], `arrow ${kind}`, arrowAlong(line, 9))),
    ...inUse(
      BANDS,
      bands.map((band) => band.kind),
    ).map((kind) =>
      entry(BANDS[kind], "", [svg("path", { class: `band ${kind}`, d: "M-14 0H14" })]),
    ),
  ];
}
