// The view of a living ring, a frame at a time.

import { culpritsInWords, lookupArrows, lookupInWords } from "./accounts.js";
import { allIds, data } from "./data.js";
import { button, find, html, refill } from "./dom.js";
import { overview } from "./inspector.js";
import { brief, labelOf, sentence } from "./spelling.js";

/**
 * @import { Finding, Snapshot, Frame } from "./data.js"
 * @import { Arrow } from "./arrows.js"
 * @import { Picture } from "./drawing.js"
 * @import { Mark } from "./marks.js"
 */

const frames = data.history;
const MOST_CHANGES_LISTED = 12;
const MOST_NODES_LISTED = 12;
/** In a longer history, evenly spaced nodes move up to make room for a newcomer. */
const MOST_PLACES_KEPT = 32;

export class HistoryView {
  name = "history";
  isEven = false;
  showsChords = false;
  position = 0;
  last = frames.length - 1;
  selected = "";
  /** The address keeps nothing but the position. */
  place = {};
  /** Until a node is chosen, the selection follows the changes. */
  #isChosen = false;
  #lists = find("lists", HTMLInputElement);
  #predecessors = find("predecessors", HTMLInputElement);
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    for (const box of [this.#lists, this.#predecessors]) box.addEventListener("change", onChange);
  }

  get positionName() {
    return `Step ${this.position} of ${this.last}`;
  }

  /** @param {number} position */
  go(position) {
    this.position = position;
    const { changes, lookup } = frames[position];
    if (!this.#isChosen) this.selected = lookup?.path[0] ?? changes[0]?.[0] ?? this.selected;
  }

  /** @param {string} id */
  select(id) {
    [this.selected, this.#isChosen] = [id, true];
  }

  /** @returns {Picture} */
  show() {
    const frame = frames[this.position];
    const [before, ring] = [ringAt(this.position - 1), ringAt(this.position)];
    const isBreach = frame.findings.some((finding) => finding.invariant);
    find("frame", HTMLElement).className =
      `card ${isBreach ? "wrong" : (frame.lookup?.outcome ?? "")}`;
    refill("frame", ...this.#story(frame, ring));
    refill(
      "findings",
      ...frames.flatMap(({ findings }, at) => findings.map((it) => this.#finding(it, at))),
    );

    const changed = new Set(frame.changes.map(([id]) => id));
    const breaches = frame.findings.filter((finding) => finding.invariant);
    const culprits = new Set(breaches.flatMap((finding) => finding.nodes.map((node) => node.id)));
    const all = allIds.flatMap((id) => ring.get(id) ?? []);
    const arrows = all.flatMap((node) => this.#arrows(node, before.get(node.id)));
    if (frame.message)
      arrows.push({ from: frame.message[0], to: frame.message[1], kind: "message" });
    if (frame.lookup) arrows.push(...lookupArrows(frame.lookup));
    // A node that is gone is drawn for as long as anyone remembers it.
    const pointers = all.flatMap((node) => [...node.successors, node.predecessor, ...node.fingers]);
    const named = new Set([
      ...changed,
      this.#isChosen && this.selected,
      frame.message?.[0],
      ...[...pointers, ...arrows].map((pointer) => pointer?.to),
    ]);
    const marks = all
      .filter((node) => node.standing !== "gone" || named.has(node.id))
      .map((node) => {
        /** @type {Mark["roles"]} */
        const roles = node.standing === "member" ? [] : [node.standing];
        if (changed.has(node.id) && node.standing === "member") roles.push("changed");
        if (culprits.has(node.id)) roles.push("culprit");
        if (node.id === frame.lookup?.path[0]) roles.push("origin");
        if (node.id === frame.lookup?.owner) roles.push("owner");
        if (node.isCutOff) roles.push("cut-off");
        return { node, roles };
      });
    const running = all.filter((node) => node.fingers.length > 0);
    refill("overview", running.length <= MOST_NODES_LISTED ? overview(running) : "");
    const ids = allIds.length <= MOST_PLACES_KEPT ? allIds : marks.map(({ node }) => node.id);
    return { ids, marks, arrows, bands: [] };
  }

  /**
   * @param {Frame} frame
   * @param {Map<string, Snapshot>} ring
   */
  #story({ at, title, changes, causes, lookup, findings }, ring) {
    const listed = changes.slice(0, MOST_CHANGES_LISTED).map(([, what]) => brief(what));
    if (changes.length > listed.length) listed.push(`and ${changes.length - listed.length} more`);
    if (lookup) listed.unshift(...lookupInWords(lookup));
    else if (changes.length === 0 && this.position > 0) listed.push("No pointer moves");
    listed.push(...promises(findings, ring));
    return [
      html("p", { class: "faint" }, `${this.positionName}, at ${at}`),
      html("h2", {}, sentence(title)),
      html(
        "ul",
        {},
        ...listed.filter((line) => line !== brief(title)).map((line) => html("li", {}, line)),
      ),
      ...findings.map((finding) => {
        const culprits = culpritsInWords(finding);
        return html(
          "p",
          { class: "bad" },
          `${subject(finding)} breaks here.`,
          culprits && ` ${culprits}.`,
        );
      }),
      ...(causes.length === 0
        ? []
        : [
            html("h3", {}, "Caused by"),
            html("ol", {}, ...causes.map((cause) => html("li", {}, sentence(cause)))),
          ]),
    ];
  }

  /**
   * @param {Finding} finding
   * @param {number} at
   */
  #finding(finding, at) {
    const hasHappened = at <= this.position;
    const sign = finding.invariant ? "✗" : "!";
    const headline = hasHappened
      ? `${sign} ${subject(finding)} broke`
      : `${subject(finding)} will break`;
    const jump = button(`at step ${at}`, () => {
      this.go(at);
      this.#onChange();
      find("position", HTMLInputElement).focus();
    });
    const lines = hasHappened ? [sentence(finding.what)] : [];
    if (hasHappened && !finding.invariant)
      lines.push("From there on, the protocol is not held to its invariants");
    const tone = !hasHappened ? "coming" : finding.invariant ? "wrong" : "unknown";
    const words = lines.map((line) => html("p", {}, `${line}.`));
    return html("div", { class: `card ${tone}` }, html("h2", {}, `${headline} `, jump), ...words);
  }

  /**
   * Its list as far as the first entry that lives, which is the one that the invariants follow.
   * @param {Snapshot} node
   * @param {Snapshot | undefined} before
   */
  #arrows({ id: from, successors, predecessor }, before) {
    /** @type {Arrow[]} */
    const arrows = [];
    const best = successors.findIndex(
      ({ to, fault }) => to && fault !== "dead" && fault !== "unreachable",
    );
    successors.forEach(({ to, fault }, at) => {
      if (to === null) return;
      if (at === best) arrows.push({ from, to, kind: fault ? "astray" : "successor" });
      else if (at === 0) arrows.push({ from, to, kind: "dead" });
      else if (this.#lists.checked) arrows.push({ from, to, kind: "later" });
    });
    const former = before?.successors[0]?.to;
    if (former && successors.length > 0 && former !== successors[0].to) {
      arrows.push({ from, to: former, kind: "former" });
    }
    if (predecessor?.to && this.#predecessors.checked) {
      arrows.push({ from, to: predecessor.to, kind: "predecessor" });
    }
    return arrows;
  }
}

/**
 * Each node that there has been, as it was last seen.
 * @param {number} position
 */
function ringAt(position) {
  return new Map(
    frames
      .slice(0, position + 1)
      .flatMap((frame) => frame.nodes)
      .map((node) => [node.id, node]),
  );
}

/**
 * The lists that were judged and are not those drawn. The monitors count a list as changed once
 * the reply that will change it is on its way.
 * @param {Finding[]} findings
 * @param {Map<string, Snapshot>} ring
 */
function promises(findings, ring) {
  const judged = findings.flatMap((finding) => finding.nodes);
  const unseen = judged.filter(({ id, successors }) => {
    return successors.some((entry, at) => {
      const held = ring.get(id)?.successors[at];
      return held?.to !== entry && held?.fault !== "placeholder";
    });
  });
  return new Set(
    unseen.map(
      ({ id, successors }) =>
        `${labelOf(id)}'s list is judged as ${successors.map(labelOf).join(", ")}`,
    ),
  );
}

/** @param {Finding} finding */
function subject(finding) {
  return finding.invariant ?? "An assumption";
}
