// The explorer on a ring of names, as a teacher makes of a class.

import assert from "node:assert/strict";
import { test } from "node:test";

import { PHONE, WIDE, chordsim, complaint, explore, shows } from "./support.js";

const CLASS =
  `ann bob cy dee eve O'Brien Maximiliane-Charlotte 山田太郎花子さん gus hal ida jo kit lee max
  ned oz pam quin ray sue tom uma vic wes xan yul zoe abe bea`.split(/\s+/);
const ringOf = (bits) => ["--bits", bits, "--members", CLASS.map((it) => `sha1:${it}`).join(",")];
const RING = ringOf("16");

function lookup(key, ...more) {
  return chordsim(["lookup", ...RING, "--from", "sha1:O'Brien", "--key", `sha1:${key}`, ...more]);
}

test("every name of a class of 30 is on the drawing, and none covers another", async () => {
  for (const screen of [WIDE, PHONE]) {
    const page = await explore(RING, screen);
    const labels = await page.locator("#ring .name").evaluateAll((all) =>
      all.map((label) => {
        const [start, box] = [label.getScreenCTM(), label.getBoundingClientRect()];
        return { scale: Math.hypot(start.a, start.b), ...box.toJSON(), at: [start.e, start.f] };
      }),
    );
    assert.equal(labels.length, 30);
    const ring = await page.locator("#ring").boundingBox();
    for (const one of labels) {
      assert.ok(one.left >= ring.x && one.right <= ring.x + ring.width);
      const apart = (other) => Math.hypot(other.at[0] - one.at[0], other.at[1] - one.at[1]);
      assert.ok(labels.every((other) => other === one || apart(other) >= 12 * one.scale));
    }
  }
});

test("a name can be typed as the key, and the text names the nodes", async () => {
  const page = await explore(RING);
  await page.selectOption("#origin", JSON.parse(lookup("ann", "--json")).path[0]);
  for (const name of ["notes.pdf", "bob"]) {
    const { owner, key } = JSON.parse(lookup(name, "--json"));
    await page.fill("#key", name);
    await page.locator("#verdict h2", { hasText: `(${owner})` }).waitFor();
    assert.equal(await page.getAttribute("#handle", "aria-valuetext"), key);
    assert.match(
      await page.innerText("#steps"),
      /it (chooses|answers with its successor,) \S+ \(\d+\)/,
    );
  }
  const label = await page.locator("#origin option", { hasText: "Maximiliane" }).innerText();
  for (const shown of [label, "Maximiliane…"]) {
    await page.fill("#key", shown);
    await shows(page, "#verdict", `the owner is ${label}`);
  }
  await page.fill("#key", "lecture-notes.pdf");
  assert.ok(await page.$eval("#key", (field) => field.scrollWidth <= field.clientWidth));
});

test("a history names the nodes too", async () => {
  const script = 'script=[(at: "1s", action: Crash(id: "sha1:ann"))]';
  const living = ["--set", "maintenance=()", "--set", "duration=2s", "--set", script];
  const page = await explore([...RING, ...living]);
  await page.fill("#position", "1");
  assert.match(await page.innerText("#frame h2"), /^ann \(\d+\) crashes/);
});

test("names that collide get the bits that would do", async () => {
  const [, bits] = complaint(["explore", ...ringOf("8")]).match(/at (\d+) bits/);
  await shows(await explore(ringOf(bits)), "main", "30 nodes");
  complaint(["explore", ...ringOf(`${bits - 1}`)]);
});

test("an explanation has a name as it was written", () => {
  assert.match(lookup("it's", "--explain"), /\(O'Brien\)[^]*\(it's\)/);
});
