// Ties the two views to the drawing, the stepper and the inspector, which they share.

import { allIds, data } from "./data.js";
import { find } from "./dom.js";
import { Drawing } from "./drawing.js";
import { listFlaws } from "./flaws.js";
import { HistoryView } from "./history.js";
import { chords, inspect } from "./inspector.js";
import { LookupView } from "./lookups.js";
import { brief } from "./spelling.js";
import { Stepper } from "./stepper.js";

const ADDRESS_DELAY_MS = 50;
/** @type {number | undefined} */
let addressTimer;
const ringElement = find("ring", SVGSVGElement);
const [chordsBox, evenBox] = ["chords", "even"].map((id) => find(id, HTMLInputElement));
const drawing = new Drawing();
const stepper = new Stepper(() => view, render);
const lookupView = new LookupView(interrupt);
const views = data.history.length > 0 ? [new HistoryView(interrupt), lookupView] : [lookupView];
// A history in which nothing happens is not the first thing to show.
let view = views[0].last > 0 ? views[0] : lookupView;

function render() {
  for (const element of document.querySelectorAll("[data-view]")) {
    element.toggleAttribute("hidden", element.getAttribute("data-view") !== view.name);
  }
  for (const { name } of views) {
    find(`show-${name}`, HTMLElement).setAttribute("aria-pressed", `${name === view.name}`);
  }
  const picture = view.show();
  const selected = picture.marks.find(({ node }) => node.id === view.selected) ?? picture.marks[0];
  selected.roles.push("selected");
  evenBox.checked = view.isEven;
  chordsBox.checked = view.showsChords;
  if (view.showsChords) picture.arrows.push(...chords(selected.node));
  inspect(picture.marks, selected);
  stepper.show();
  drawing.draw(picture, view.isEven);
  // Browsers limit how often the address may change, and a drag would pass that.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(writeAddress, ADDRESS_DELAY_MS);
}

function writeAddress() {
  const place = new URLSearchParams({ view: view.name, ...view.place, step: `${view.position}` });
  history.replaceState(null, "", `#${place}`);
}

function readAddress() {
  const place = new URLSearchParams(location.hash.slice(1));
  view = views.find(({ name }) => name === place.get("view")) ?? view;
  lookupView.returnTo(place);
  const step = parseInt(place.get("step") ?? "");
  if (step >= 0 && step <= view.last) view.go(step);
}

function interrupt() {
  stepper.pause();
  render();
}

/** @param {string} id */
function select(id) {
  view.select(id);
  view.showsChords = true;
  interrupt();
}

/** @param {MouseEvent} event */
function dragKey(event) {
  const key = drawing.positionUnder(event);
  if (key !== undefined) lookupView.moveKey(key);
}

/** @param {MouseEvent} event */
function press(event) {
  if (event.button !== 0 || !(event.target instanceof Element)) return;
  const id = event.target.closest("[data-id]")?.getAttribute("data-id");
  if (id) select(id);
  else if (event.target.id === "rail") dragKey(event);
}

// A finger that lands may be about to scroll, so only its tap counts.
let isTouch = false;
ringElement.addEventListener("click", (event) => isTouch && press(event));
ringElement.addEventListener("pointerdown", (event) => {
  isTouch = event.pointerType === "touch";
  const grips = isTouch ? "#handle" : "#rail, #handle";
  if (event.button === 0 && event.target instanceof Element && event.target.closest(grips)) {
    ringElement.setPointerCapture(event.pointerId);
  }
  if (!isTouch) press(event);
});
ringElement.addEventListener("pointermove", (event) => {
  if (ringElement.hasPointerCapture(event.pointerId)) dragKey(event);
});
// A finger on the key drags it, and anywhere else scrolls the page.
find("handle", SVGGElement).addEventListener("touchstart", (event) => event.preventDefault(), {
  passive: false,
});

const nodeMenu = find("node", HTMLSelectElement);
nodeMenu.addEventListener("change", () => select(nodeMenu.value));
chordsBox.addEventListener("change", () => {
  view.showsChords = chordsBox.checked;
  render();
});
evenBox.addEventListener("change", () => {
  view.isEven = evenBox.checked;
  render();
});
for (const other of views) {
  find(`show-${other.name}`, HTMLElement).addEventListener("click", () => {
    view = other;
    interrupt();
  });
}
addEventListener("resize", render);
addEventListener("hashchange", () => {
  readAddress();
  interrupt();
});
// Coming back to the page, a browser may put its own values in the menus.
addEventListener("pageshow", () => setTimeout(render));

find("views", HTMLElement).hidden = views.length === 1;
find("cut-short", HTMLElement).hidden = allIds.every((id) => brief(id) === id);
listFlaws((origin, key) => lookupView.lookUp(origin, key));
readAddress();
render();
// Arrows between nodes that overlap cannot be followed, and a history is all arrows.
view.isEven = view !== lookupView && !drawing.isRoomy;
render();
