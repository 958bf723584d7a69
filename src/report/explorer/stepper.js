// The buttons, the slider and the keys that move through a view's steps.

import { find } from "./dom.js";

/**
 * @typedef {object} Sequence
 * @property {number} position
 * @property {number} last
 * @property {string} positionName
 * @property {(position: number) => void} go
 */

/** Playing gives each step a slow beat, unless the whole would then take too long. */
const BEAT_MS = { slowest: 1400, fastest: 150, whole: 40_000 };

export class Stepper {
  #slider = find("position", HTMLInputElement);
  #play = find("play", HTMLButtonElement);
  #sequence;
  #onChange;
  /** @type {number | undefined} */
  #timer;

  /**
   * @param {() => Sequence} sequence
   * @param {() => void} onChange
   */
  constructor(sequence, onChange) {
    this.#sequence = sequence;
    this.#onChange = onChange;
    this.#slider.addEventListener("input", () => this.jump(this.#slider.valueAsNumber));
    this.#play.addEventListener("click", () => (this.#timer ? this.pause() : this.#start()));
    find("back", HTMLButtonElement).addEventListener("click", () => this.#step(-1));
    find("next", HTMLButtonElement).addEventListener("click", () => this.#step(1));
    document.addEventListener("keydown", (event) => {
      const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      const isTaken = document.activeElement?.matches(
        "input:not([type=checkbox]), select, .scroll",
      );
      if (!by || isTaken || event.defaultPrevented || event.altKey || event.metaKey) return;
      event.preventDefault();
      this.#step(by);
    });
  }

  show() {
    const { position, last, positionName } = this.#sequence();
    this.#slider.max = `${last}`;
    this.#slider.value = `${position}`;
    this.#slider.setAttribute("aria-valuetext", positionName);
  }

  /** @param {number} position */
  jump(position) {
    this.pause();
    this.#go(position);
  }

  pause() {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#play.textContent = "Play";
  }

  /**
   * Past either end lies the other.
   * @param {number} by
   */
  #step(by) {
    const { position, last } = this.#sequence();
    this.jump((position + by + last + 1) % (last + 1));
  }

  #start() {
    const { position, last } = this.#sequence();
    const beat = Math.max(BEAT_MS.fastest, Math.min(BEAT_MS.slowest, BEAT_MS.whole / last));
    this.#timer = setInterval(() => this.#go(this.#sequence().position + 1), beat);
    this.#play.textContent = "Pause";
    this.#go(position === last ? 0 : position + 1);
  }

  /** @param {number} position */
  #go(position) {
    const sequence = this.#sequence();
    sequence.go(position);
    if (position === sequence.last) this.pause();
    this.#onChange();
  }
}
