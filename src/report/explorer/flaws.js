// What `verify` finds in a dump.

import { counted, data } from "./data.js";
import { button, find, html, refill } from "./dom.js";
import { sentence } from "./spelling.js";

/**
 * Lists them all, and goes to the first.
 * @param {(origin: string, key: bigint) => void} lookUp
 */
export function listFlaws(lookUp) {
  if (data.flaws.length === 0) return;
  const items = data.flaws.map(({ what, lookup }) => {
    const show = lookup ? [" ", button("Show", () => lookUp(lookup[0], BigInt(lookup[1])))] : [];
    return html("li", {}, sentence(what), ...show);
  });
  const heading = html("h2", {}, `✗ ${counted(items.length, "fault")} in this dump`);
  refill("flaws", heading, html("ul", { class: "scroll", tabindex: 0 }, ...items));
  find("flaws", HTMLElement).querySelector("button")?.click();
}
