// The view of one lookup on the starting ring. It picks among those that the simulator ran.

import { RING_SIZE, counted, data, wrapped } from "./data.js";
import { Arcs } from "./arcs.js";
import { button, find, html, refill } from "./dom.js";
import { labelOf, readKey, readName, sentence, spell, withNames } from "./spelling.js";

/**
 * @import { Ending, Step } from "./data.js"
 * @import { Arrow } from "./arrows.js"
 * @import { Picture } from "./drawing.js"
 * @import { Mark } from "./marks.js"
 */

const { nodes, routes, examples } = data.lookups;
const positions = nodes.map((node) => BigInt(node.id));
/** On a wide ring an arrow key moves the key by one of this many parts. */
const NUDGES = 256n;
const NARROWEST_FIELD = 16;

export class LookupView {
  name = "lookups";
  ids = nodes.map((node) => node.id);
  isEven = false;
  showsChords = true;
  position = 0;
  selected = "";
  #origin = 0;
  #key = 0n;
  #arcs = new Arcs(0);
  /** Whether the field holds something that is no key. */
  #isKeyless = false;
  #field = find("key", HTMLInputElement);
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    const running = this.ids.filter((id) => this.canStartAt(id));
    const farSide = wrapped(BigInt(running[0]) + RING_SIZE - RING_SIZE / 8n);
    const [origin, key] = examples[0] ?? [running[0], farSide];
    this.#choose(origin, BigInt(key));

    const origins = find("origin", HTMLSelectElement);
    origins.append(...running.map((id) => html("option", { value: id }, labelOf(id))));
    origins.addEventListener("change", () => this.lookUp(origins.value, this.#key));
    this.#field.style.width = `${Math.max(spell(RING_SIZE - 1n).length + 2, NARROWEST_FIELD)}ch`;
    this.#field.addEventListener("input", () => this.#readField());
    refill(
      "examples",
      ...examples.map(([from, to]) =>
        button(`${labelOf(to)} from ${labelOf(from)}`, () => this.lookUp(from, BigInt(to))),
      ),
    );
    find("next-failure", HTMLButtonElement).addEventListener("click", () => this.#findFailure());
    find("start-here", HTMLButtonElement).addEventListener("click", () =>
      this.lookUp(this.selected, this.#key),
    );
    find("handle", SVGGElement).addEventListener("keydown", (event) => this.#nudge(event));
    find("steps", HTMLElement).addEventListener("click", ({ target }) => {
      const item = target instanceof Element && target.closest("[data-step]");
      if (!item) return;
      this.go(Number(item.getAttribute("data-step")));
      onChange();
    });
  }

  /** After the steps comes the whole lookup, with its outcome. */
  get last() {
    return this.#lookup.steps.length;
  }

  get positionName() {
    return this.position === this.last
      ? "The outcome"
      : `Step ${this.position + 1} of ${this.last}`;
  }

  /** @param {number} position */
  go(position) {
    this.position = position;
    this.selected = this.ids[this.#lookup.steps[position]?.node ?? this.#origin];
  }

  /** What the address keeps, besides the position. */
  get place() {
    return { from: this.ids[this.#origin], key: spell(this.#key) };
  }

  /** @param {URLSearchParams} place */
  returnTo(place) {
    const [from, key] = [place.get("from") ?? "", readKey(place.get("key") ?? "")];
    if (this.canStartAt(from) && key !== undefined) this.#choose(from, key);
  }

  /** @param {string} id */
  select(id) {
    this.selected = id;
  }

  /** @param {string} id */
  canStartAt(id) {
    return routes[this.ids.indexOf(id)]?.length > 0;
  }

  /**
   * @param {string} origin
   * @param {bigint} key
   */
  lookUp(origin, key) {
    this.#choose(origin, key);
    this.#onChange();
  }

  /** @param {bigint} key */
  moveKey(key) {
    this.lookUp(this.ids[this.#origin], wrapped(key));
  }

  /** @returns {Picture} */
  show() {
    const { path, steps, ending, tried } = this.#lookup;
    const isOver = this.position === this.last && !this.#isKeyless;
    find("origin", HTMLSelectElement).value = this.ids[this.#origin];
    find("start-here", HTMLButtonElement).disabled = !this.canStartAt(this.selected);
    find("verdict", HTMLElement).className = `card ${isOver ? ending.outcome : ""}`;
    if (this.#isKeyless) refill("verdict", html("h2", {}, "No key to look up"));
    else
      refill("verdict", ...(isOver ? verdict(path, ending) : this.#choice(steps[this.position])));
    refill("steps", ...(this.#isKeyless ? [] : steps.map((step, at) => this.#item(step, at))));
    const isStandIn = data.lookups.isSampled && tried !== this.#key && !this.#isKeyless;
    refill(
      "stand-in",
      isStandIn ? `This key was not tried. Below is the lookup of ${labelOf(spell(tried))}.` : "",
    );
    const failures = this.#arcs.failures();
    refill("tally", `Node ${nameOf(this.#origin)} gets ${this.#arcs.tally()}.`);
    find("next-failure", HTMLButtonElement).hidden = failures.length === 0;

    const taken = steps.slice(0, this.position + 1).filter(({ hop }) => hop?.[1] === "taken");
    const reached = new Set(taken.map(({ hop }) => hop?.[0]));
    const marks = nodes.map((node, at) => {
      /** @type {Mark["roles"]} */
      const roles = [];
      if (at === this.#origin) roles.push("origin");
      else if (reached.has(at)) roles.push("visited");
      if (at === ending.owner) roles.push("owner");
      if ([...node.successors, node.predecessor, ...node.fingers].some((it) => it?.fault))
        roles.push("faulty");
      if (node.standing !== "member")
        roles.push(node.standing === "gone" ? "crashed" : node.standing);
      return { node, roles };
    });
    return {
      ids: this.ids,
      marks,
      arrows: this.#arrows(),
      bands: [this.#arcs.owned(ending.owner), ...failures],
      key: this.#key,
      isFaded: this.#isKeyless,
    };
  }

  get #lookup() {
    return this.#arcs.lookup(this.#key);
  }

  /**
   * @param {string} origin
   * @param {bigint} key
   * @param {boolean} isTyped
   */
  #choose(origin, key, isTyped = false) {
    [this.#origin, this.#key] = [this.ids.indexOf(origin), key];
    this.#arcs = new Arcs(this.#origin);
    if (!isTyped) this.#field.value = spell(key);
    this.#isKeyless = false;
    this.#complain("");
    this.go(this.last);
  }

  async #readField() {
    const typed = this.#field.value;
    const known = readKey(typed);
    const key = known ?? (await readName(typed));
    if (typed !== this.#field.value) return;
    if (key === undefined) {
      const complaint = `A key is a number from 0 to ${spell(RING_SIZE - 1n)}, in decimal or 0x hexadecimal, or a name.`;
      this.#complain(typed.trim().match(/^(0x)?$/i) ? "" : complaint);
      this.#isKeyless = true;
    } else {
      this.#choose(this.ids[this.#origin], key, true);
      if (known === undefined)
        refill("hashed", sentence(`the SHA-1 of this name gives key ${spell(key)}.`));
    }
    this.#onChange();
  }

  /** @param {string} complaint */
  #complain(complaint) {
    refill("key-error", complaint);
    refill("hashed");
    this.#field.setAttribute("aria-invalid", `${complaint !== ""}`);
  }

  /** @param {KeyboardEvent} event */
  #nudge(event) {
    const [key, nudge] = [this.#key, RING_SIZE / NUDGES || 1n];
    const target = {
      ArrowRight: key + nudge,
      ArrowUp: key + nudge,
      ArrowLeft: key - nudge,
      ArrowDown: key - nudge,
      PageUp: positions.find((id) => id > key) ?? positions[0],
      PageDown: positions.findLast((id) => id < key) ?? positions.at(-1),
      Home: 0n,
      End: -1n,
    }[event.key];
    if (target === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.moveKey(target);
  }

  #findFailure() {
    const starts = this.#arcs.failures().map(({ after }) => wrapped(after - this.#key));
    this.moveKey(this.#key + 1n + starts.reduce((a, b) => (a < b ? a : b)));
  }

  /** @returns {Arrow[]} */
  #arrows() {
    const { path, steps, ending } = this.#lookup;
    /** @type {Arrow[]} */
    const arrows = steps.slice(0, this.position + 1).flatMap(({ node, hop }, at) => {
      if (!hop) return [];
      const kind = hop[1] === "taken" ? "hop" : hop[1];
      const isDim = at < this.position && this.position < this.last;
      return { from: this.ids[node], to: this.ids[hop[0]], kind, label: `${at + 1}`, isDim };
    });
    if (this.position < this.last - 1) return arrows;
    const from = this.ids[path[path.length - 1]];
    for (const silent of ending.silentOwners)
      arrows.push({ from, to: this.ids[silent], kind: "silent" });
    if (ending.answer !== null) {
      const kind = ending.outcome === "correct" ? "answer" : "wrong-answer";
      arrows.push({ from, to: this.ids[ending.answer], kind });
    }
    return arrows;
  }

  /** @param {Step} step */
  #reason(step) {
    const reason = sentence(withNames(step.reason.replaceAll("{key}", spell(this.#key))));
    // An interval stays on one line.
    return reason.replace(/(\(\S+,) /g, "$1\u00a0");
  }

  /** @param {Step} step */
  #choice(step) {
    const entries = step.examined.map(([node, knownAs, finding]) =>
      html("li", {}, html("b", {}, nameOf(node)), ` (${knownAs}): ${finding}`),
    );
    return [
      html("h2", {}, `${this.positionName}: at node ${nameOf(step.node)}`),
      html("p", {}, this.#reason(step)),
      html("ul", {}, ...entries),
    ];
  }

  /**
   * @param {Step} step
   * @param {number} at
   */
  #item(step, at) {
    const when = at < this.position ? "past" : at === this.position ? "current" : "coming";
    // While one step has its reason in the card, the list is an outline.
    const outline = step.hop ? `chooses ${nameOf(step.hop[0])}` : "the last choice";
    const words = this.position === this.last ? this.#reason(step) : outline;
    const place = html("b", {}, `At ${nameOf(step.node)}: `);
    return html("li", { class: when, "data-step": at }, place, words);
  }
}

/**
 * @param {number[]} path
 * @param {Ending} ending
 */
function verdict(path, { outcome, owner, answer, cause, silentOwners }) {
  const headline = {
    correct: `✓ Correct: the owner is ${nameOf(owner)}`,
    wrong: `✗ Wrong: it answers ${answer === null ? "an id that is no node's" : nameOf(answer)}, and the owner is ${nameOf(owner)}`,
    unknown: `? No answer: ${cause}. The owner is ${nameOf(owner)}`,
  }[outcome];
  const lines = [`Path ${path.map(nameOf).join(" → ")}, ${counted(path.length - 1, "hop")}`];
  if (silentOwners.length > 0)
    lines.push(`Offered, but silent: ${silentOwners.map(nameOf).join(", ")}`);
  return [html("h2", {}, headline), ...lines.map((line) => html("p", {}, line))];
}

/** @param {number} node */
function nameOf(node) {
  return labelOf(nodes[node].id);
}
