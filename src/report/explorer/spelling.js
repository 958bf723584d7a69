// How ids are written. A ring has one base, as in results: decimal up to 64 bits, and else hexadecimal.

import { RING_SIZE, allIds, data, wrapped } from "./data.js";

const IS_HEX = data.bits > 64;
const [BASE, BASE_MARK] = IS_HEX ? [16, "0x"] : [10, ""];
const ALL_DIGITS = (RING_SIZE - 1n).toString(BASE).length;
const MOST_DIGITS_UNCUT = 10;
const FEWEST_DIGITS = 4;
/** On a phone, long captions would leave no room for the ring. */
const LONGEST_CAPTION = innerWidth < 500 ? 7 : 12;
const LONG_ID = IS_HEX ? /\b0x[0-9a-f]{6,}\b/g : /(?<!\.)\b\d{8,}\b/g;

const longIds = allIds.filter((id) => id.match(LONG_ID));

/** Enough to tell the nodes apart. */
const digitsShown = (() => {
  if (ALL_DIGITS <= MOST_DIGITS_UNCUT) return ALL_DIGITS;
  let digits = FEWEST_DIGITS;
  while (new Set(longIds.map((id) => padded(id).slice(0, digits))).size < longIds.length) digits++;
  return digits;
})();
const nodeByHead = new Map(longIds.map((id) => [padded(id).slice(0, digitsShown), id]));

/** @param {bigint} id */
export function spell(id) {
  return BASE_MARK + id.toString(BASE);
}

/**
 * Cuts the long ids in a text to their leading digits. One that would then pass for a node's also
 * keeps the digits in which it differs.
 * @param {string} text
 */
export function brief(text) {
  if (digitsShown === ALL_DIGITS) return text;
  return text.replace(LONG_ID, (id) => {
    const digits = padded(id);
    const head = digits.slice(0, digitsShown);
    const node = padded(nodeByHead.get(head) ?? id);
    const differs = [...digits].map((digit, at) => digit !== node[at]);
    const [first, last] = [differs.indexOf(true), differs.lastIndexOf(true)];
    if (first < 0) return `${BASE_MARK}${head}…`;
    const tail = digits.slice(Math.min(last, ALL_DIGITS - 2));
    const longer = digits.slice(0, first + 1);
    return (
      BASE_MARK + (longer.length <= head.length + tail.length ? `${longer}…` : `${head}…${tail}`)
    );
  });
}

/**
 * A brief id, after its name if it has one.
 * @param {string} id
 */
export function labelOf(id) {
  return id in data.names ? `${data.names[id]} (${brief(id)})` : brief(id);
}

/**
 * Gives the ids in a text their names, but for those that bound an interval.
 * @param {string} text Its only numbers are ids.
 */
export function withNames(text) {
  return text.replace(/\(\w+, \w+[)\]]|\b\d\w*/g, (id) =>
    id in data.names ? `${data.names[id]} (${id})` : id,
  );
}

/**
 * Makes a clause brief, and gives it a capital unless it starts with an id or a name.
 * @param {string} clause
 */
export function sentence(clause) {
  const isNamed = Object.values(data.names).some((name) => clause.startsWith(`${name} (`));
  return brief(isNamed ? clause : clause.replace(/^[a-z]/, (first) => first.toUpperCase()));
}

/**
 * What the drawing writes beside a node: its name, cut to fit, or its brief id.
 * @param {string} id
 */
export function caption(id) {
  if (!(id in data.names)) return brief(id);
  const letters = [...data.names[id]];
  if (widthOf(data.names[id]) <= LONGEST_CAPTION) return data.names[id];
  while (widthOf(letters.join("")) >= LONGEST_CAPTION) letters.pop();
  return `${letters.join("")}…`;
}

/**
 * In the characters of a fixed-width font, of which those of East Asia take two.
 * @param {string} text
 */
export function widthOf(text) {
  return text.replace(/[\u{2e80}-\u{10ffff}]/gu, "..").length;
}

/**
 * A key as it is typed: a number, or a node or a name in any form in which the page shows it.
 * @param {string} typed
 */
export function readKey(typed) {
  const text = typed.trim();
  const forms = [(/** @type {string} */ id) => data.names[id], labelOf, caption];
  const [named] = forms.flatMap((form) =>
    Object.keys(data.names).filter((id) => form(id) === text),
  );
  const [, head] =
    text.toLowerCase().match(IS_HEX ? /^(?:0x)?([0-9a-f]+)(…|\.\.\.)$/ : /^(\d+)(…|\.\.\.)$/) ?? [];
  const cut = head && (nodeByHead.get(head) ?? BASE_MARK + head.padEnd(ALL_DIGITS, "0"));
  const id = text.match(/^(\d+|0x[0-9a-f]+)$/i)?.[0] ?? named ?? cut;
  return id && BigInt(id) < RING_SIZE ? BigInt(id) : undefined;
}

/**
 * The id that a name hashes to. Without `sha1:` before it, it must not look like a number.
 * @param {string} typed
 */
export async function readName(typed) {
  const text = typed.trim();
  const name = text.replace(/^sha1:/i, "");
  if (!name || text.match(/^([-+\d\s.,…]+|0x[0-9a-f.…]*)$/i)) return undefined;
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-1", new TextEncoder().encode(name)));
  return wrapped(hash.reduce((whole, byte) => (whole << 8n) | BigInt(byte), 0n));
}

/** @param {string} id */
function padded(id) {
  return BigInt(id).toString(BASE).padStart(ALL_DIGITS, "0");
}
