// What a frame of the history says of a lookup, and of a broken invariant.

import { counted } from "./data.js";
import { labelOf } from "./spelling.js";

/**
 * @import { Finding, Trace } from "./data.js"
 * @import { Arrow } from "./arrows.js"
 */

/** @param {Trace} trace */
export function lookupInWords({ path, answer, owner, outcome }) {
  const [given, truth] = [labelOf(answer ?? owner), labelOf(owner)];
  const verdict = {
    correct: `✓ Correct: the owner is ${truth}`,
    wrong: `✗ Wrong: it answers ${given}, and the owner is ${truth}`,
    unknown: `? No answer. The owner is ${truth}`,
  }[outcome];
  return [verdict, `Path ${path.map(labelOf).join(" → ")}, ${counted(path.length - 1, "hop")}`];
}

/**
 * @param {Trace} trace
 * @returns {Arrow[]}
 */
export function lookupArrows({ path, answer, outcome }) {
  /** @type {Arrow[]} */
  const arrows = path
    .slice(1)
    .map((to, at) => ({ from: path[at], to, kind: "hop", label: `${at + 1}` }));
  const kind = outcome === "correct" ? "answer" : "wrong-answer";
  return answer === null ? arrows : [...arrows, { from: path[path.length - 1], to: answer, kind }];
}

/**
 * Names the nodes that show a breach.
 * @param {Finding} finding
 */
export function culpritsInWords({ invariant, nodes }) {
  const names = nodes.map(({ id }) => labelOf(id));
  const all = names.join(", ");
  /** @type {Record<string, string>} */
  const sentences = {
    AtLeastOneRing: `Following best successors never leads back to any of ${all}`,
    AtMostOneRing: `${all} are not all on one ring`,
    OrderedRing: `${names[0]}'s best successor is ${names[2]}, which skips ${names[1]}`,
    ConnectedAppendages: `No live successor leads from ${all} to the ring`,
    OneLiveSuccessor: `There is no live entry in the list of ${all}`,
    SufficientPrincipals: `Too few of ${all} are skipped by no list`,
    NoDuplicates: `The list of ${all} repeats an entry or names its owner`,
    OrderedSuccessorLists: `The list of ${all} is out of order`,
  };
  return invariant && names.length > 0 ? (sentences[invariant] ?? `It shows at ${all}`) : "";
}
