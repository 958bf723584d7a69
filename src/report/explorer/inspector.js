// One node's pointers, as a table and as chords.

import { find, html, refill } from "./dom.js";
import { brief, labelOf } from "./spelling.js";

/**
 * @import { Pointer, Snapshot } from "./data.js"
 * @import { Arrow } from "./arrows.js"
 * @import { Mark } from "./marks.js"
 */

const EXCUSES = {
  crashed: "It has crashed. Others may still point at it.",
  gone: "It has crashed or left. Others may still point at it.",
  unreachable: "It is still a member, but it never replies.",
  joining: "It is not a member yet.",
  "cut-off": "A partition has cut it off.",
};

/**
 * @param {Mark[]} marks The nodes to choose from.
 * @param {Mark} selected
 */
export function inspect(marks, selected) {
  const option = (/** @type {Mark} */ { node, roles }) => {
    const states = roles.filter((role) => role in EXCUSES).map((role) => ` (${role})`);
    return html("option", { value: node.id }, labelOf(node.id), ...states);
  };
  refill("node", ...marks.map(option));
  const { node, roles } = selected;
  find("node", HTMLSelectElement).value = node.id;

  const excuses = Object.entries(EXCUSES).filter(([state]) => roles.some((role) => role === state));
  const parts = excuses.map(([, excuse]) => html("p", {}, excuse));
  if (brief(node.id) !== node.id) parts.unshift(html("p", { class: "faint" }, `Id ${node.id}`));
  if (node.fingers.length > 0) {
    parts.push(listing(node.successors.length === 1 ? "Successor" : "Successors", node.successors));
    if (node.predecessor) parts.push(listing("Predecessor", [node.predecessor]));
    parts.push(fingerTable(node));
  }
  refill("pointers", ...parts);
}

/**
 * One for each distinct finger, labelled with its slots.
 * @param {Snapshot} node
 * @returns {Arrow[]}
 */
export function chords({ id, fingers }) {
  const targets = new Set(fingers.flatMap(({ to }) => (to === null || to === id ? [] : to)));
  return [...targets].map((to) => {
    const rows = fingers.filter((row) => row.to === to);
    const label = span([rows[0].slots[0], rows[rows.length - 1].slots[1]]);
    return { from: id, to, kind: rows.some((row) => row.fault) ? "bad-finger" : "finger", label };
  });
}

/**
 * The list and the predecessor of each node.
 * @param {Snapshot[]} nodes
 */
export function overview(nodes) {
  const word = (/** @type {Pointer} */ { fault }) => (fault === "stale" ? "wrong" : (fault ?? ""));
  const rows = nodes.map(({ id, successors, predecessor }) => {
    const lists = [successors, predecessor ? [predecessor] : []];
    const cells = lists.map((pointers) => html("td", {}, ...listed(pointers, word)));
    return html("tr", {}, html("td", { class: "strong" }, labelOf(id)), ...cells);
  });
  const headings = ["node", "successors", "predecessor"].map((name) => html("th", {}, name));
  return html(
    "table",
    {},
    html("thead", {}, html("tr", {}, ...headings)),
    html("tbody", {}, ...rows),
  );
}

/**
 * @param {string} name
 * @param {Pointer[]} pointers
 */
function listing(name, pointers) {
  return html("p", {}, `${name}: `, ...listed(pointers, (pointer) => flaw(pointer, "wrong")));
}

/**
 * @param {Pointer[]} pointers
 * @param {(pointer: Pointer) => string} describe Says what is amiss with one.
 */
function listed(pointers, describe) {
  const entries = pointers.map((pointer) => {
    const name = pointer.to === null ? nothing(pointer) : labelOf(pointer.to);
    return pointer.fault ? html("span", { class: "bad" }, `${name} (${describe(pointer)})`) : name;
  });
  return entries.length > 0 ? entries.flatMap((entry) => [", ", entry]).slice(1) : ["none"];
}

/** @param {Snapshot} node */
function fingerTable({ fingers }) {
  const headings = ["finger", "start", "node", "level"].map((heading) => html("th", {}, heading));
  const hasFaults = fingers.some((row) => row.fault);
  if (hasFaults) headings.push(html("th", { class: "text" }, "fault"));
  const rows = fingers.map((row) => {
    const target = row.to === null ? nothing(row) : labelOf(row.to);
    const texts = [span(row.slots), brief(row.start), target, String(row.level ?? "")];
    const cells = texts.map((text) => html("td", {}, text));
    if (hasFaults) cells.push(html("td", { class: "text bad" }, flaw(row, "stale")));
    return html("tr", {}, ...cells);
  });
  const head = html("thead", {}, html("tr", {}, ...headings));
  const caption = html("caption", {}, "Each finger is for the keys from its start on");
  return html("table", {}, caption, head, html("tbody", {}, ...rows));
}

/**
 * @param {Pointer} pointer
 * @param {string} astray The word for one that names the wrong live node.
 */
function flaw({ fault, truth }, astray) {
  return truth ? `${astray}: should be ${labelOf(truth)}` : (fault ?? "");
}

/** @param {Pointer} pointer One that names no node. Only a dump leaves one out without a fault. */
function nothing({ fault }) {
  return fault ? "–" : "not given";
}

/** @param {[number, number]} slots */
function span([first, last]) {
  return first === last ? `${first}` : `${first}–${last}`;
}
