// Draws nodes.

import { xy } from "./circle.js";
import { svg } from "./dom.js";
import { LABEL_GAP, placeLabels } from "./labels.js";
import { caption, labelOf } from "./spelling.js";

/**
 * @import { Circle } from "./circle.js"
 * @import { Snapshot } from "./data.js"
 * @typedef {{node: Snapshot, roles: (keyof typeof NODES)[]}} Mark
 */

/** What the legend calls each role. Where nodes crowd, an earlier role gets the label. */
export const NODES = {
  origin: "origin",
  visited: "",
  owner: "owner",
  changed: "just changed",
  culprit: "breaks the invariant",
  selected: "",
  faulty: "has a bad pointer",
  crashed: "crashed",
  gone: "gone",
  joining: "joining",
  unreachable: "unreachable",
  "cut-off": "cut off",
};
const TAGGED = ["origin", "owner"];
const ENLARGED = ["origin", "visited", "owner", "changed", "culprit"];

/**
 * @param {Circle} circle
 * @param {Mark[]} marks
 */
export function drawMarks(circle, marks) {
  /** @param {Mark} mark */
  const weight = ({ roles }) => {
    const ranks = roles.map((role) => Object.keys(NODES).reverse().indexOf(role) + 1);
    return Math.max(0, ...ranks);
  };
  const ranked = marks.toSorted((a, b) => weight(b) - weight(a));
  const labels = placeLabels(
    circle,
    ranked.map(({ node }) => node.id),
  );
  const drawn = ranked.map(({ node, roles }) => {
    const [turn, labelTurn] = [circle.turn(node.id), labels.get(node.id)];
    const hasRoom = labelTurn !== undefined;
    const size =
      circle.nodeRadius +
      (!circle.hasDiscs && roles.some((role) => ENLARGED.includes(role)) ? 1.5 : 0);
    const parts = [svg("title", {}, labelOf(node.id)), ...nodeShape(size, roles)];
    if (circle.hasDiscs) parts.push(...discText(circle, node.id, roles));
    else
      parts.push(
        ...(hasRoom ? dotText(circle, labelTurn, node.id) : []),
        ...dotTag(turn, node.id, roles, hasRoom),
      );
    const transform = `translate(${xy(circle.point(turn))})`;
    return svg("g", { class: `node ${roles.join(" ")}`, transform, "data-id": node.id }, ...parts);
  });
  return drawn.reverse();
}

/**
 * @param {number} r
 * @param {Mark["roles"]} roles
 */
export function nodeShape(r, roles) {
  const parts = [svg("circle", { class: "halo", r: r + Math.min(7, r) })];
  if (roles.includes("owner")) parts.push(svg("circle", { class: "second", r: r + 3.5 }));
  if (roles.includes("culprit")) {
    const spike = (/** @type {unknown} */ _, /** @type {number} */ at) => {
      const [reach, angle] = [r + (at % 2 ? 1.5 : 3 + r / 3), (at * Math.PI) / 12];
      return xy({ x: reach * Math.sin(angle), y: reach * Math.cos(angle) });
    };
    parts.push(
      svg("polygon", { class: "burst", points: Array.from({ length: 24 }, spike).join(" ") }),
    );
  }
  parts.push(
    roles.includes("cut-off")
      ? svg("rect", { class: "body", x: -r, y: -r, width: 2 * r, height: 2 * r, rx: r / 5 })
      : svg("circle", { class: "body", r }),
  );
  const isDead = roles.includes("crashed") || roles.includes("gone");
  if (isDead || roles.includes("unreachable")) {
    // A disc is struck through only at its rim, so that its id can still be read.
    const inner = r > 10 ? 0.8 * r : 0;
    const strokes = (isDead ? [45, 135, 225, 315] : [135, 315]).map((angle) => {
      return svg("path", { d: `M0 ${inner}V${1.4 * r}`, transform: `rotate(${angle})` });
    });
    parts.push(svg("g", { class: "cross" }, ...strokes));
  }
  if (roles.includes("faulty")) {
    const transform = `translate(${0.85 * r} ${-0.85 * r}) scale(${Math.min(1, r / 11)})`;
    const sign = [svg("path", { d: "M0 -8L8 6H-8Z" }), svg("path", { d: "M0 -3V1.5M0 3V4.8" })];
    parts.push(svg("g", { class: "warning", transform }, ...sign));
  }
  return parts;
}

/**
 * @param {Circle} circle
 * @param {string} id
 * @param {Mark["roles"]} roles
 */
function discText(circle, id, roles) {
  const r = circle.nodeRadius;
  const name = svg("text", { class: "name", "font-size": r * (id.length > 2 ? 0.8 : 1) }, id);
  const tag = roles.filter((role) => TAGGED.includes(role)).join(", ");
  const angle = 360 * circle.turn(id);
  const upright = angle > 90 && angle < 270 ? 180 : 0;
  const transform = `rotate(${angle}) translate(0 ${-r - 14}) rotate(${upright})`;
  return tag ? [name, svg("text", { class: "tag", transform }, tag)] : [name];
}

/**
 * A label that has moved aside gets a line to its node.
 * @param {Circle} circle
 * @param {number} turn
 * @param {string} id
 */
function dotText(circle, turn, id) {
  const [node, start] = [circle.point(circle.turn(id)), circle.point(turn, LABEL_GAP)];
  const offset = xy({ x: start.x - node.x, y: start.y - node.y });
  const isLeft = start.x < 0;
  const transform = `translate(${offset}) rotate(${360 * turn + (isLeft ? 90 : -90)})`;
  const text = svg("text", { class: `name ${isLeft ? "left" : "right"}`, transform }, caption(id));
  return turn === circle.turn(id)
    ? [text]
    : [svg("path", { class: "leader", d: `M0 0L${offset}` }), text];
}

/**
 * Inside the ring, where there is always room. The two tags step apart, since their nodes may be neighbours.
 * @param {number} turn
 * @param {string} id
 * @param {Mark["roles"]} roles
 * @param {boolean} isLabelled
 */
function dotTag(turn, id, roles, isLabelled) {
  const tag = roles.filter((role) => TAGGED.includes(role)).join(", ");
  const isLeft = turn > 0.5;
  const aside = tag === "origin" ? -7 : 7;
  const transform = `rotate(${360 * turn - 90}) translate(-14 ${aside}) rotate(${isLeft ? 180 : 0})`;
  const words = isLabelled ? tag : `${tag} ${caption(id)}`;
  return tag ? [svg("text", { class: `tag ${isLeft ? "right" : "left"}`, transform }, words)] : [];
}
