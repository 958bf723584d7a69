// The explorer on what users bring: dumps of real rings, and their own programs.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { chordsim, explore, nodes, shows, write } from "./support.js";

const SIX = ["--bits", "5", "--members", "1,4,8,14,21,28"];

/** Writes the true ring, once `change` has had its nodes by their ids. */
function dump(change) {
  const ring = JSON.parse(chordsim(["ring", ...SIX, "--set", "ring.successors=2", "--json"]));
  change(Object.fromEntries(ring.nodes.map((node) => [node.id, node])));
  write("dump.json", JSON.stringify(ring));
}

test("what a dump leaves out is no fault", async () => {
  dump((all) => {
    delete all[1].fingers;
    all[4].fingers.length = 2;
    delete all[8].predecessor;
  });
  chordsim(["verify", "dump.json"]);
  const page = await explore(["dump.json"]);
  assert.deepEqual(await nodes(page, "faulty"), []);
  assert.ok(await page.isHidden("#flaws"));
});

test("all that verify finds is marked and listed, and the page opens on the first", async () => {
  dump((all) => {
    all[4].predecessor = "28";
    all[8].successors[1] = "28";
    all[14].fingers[3] = "1";
    all[21].fingers[4] = "6";
  });
  const found = chordsim(["verify", "dump.json"], 1).trim().split("\n").slice(0, -1);
  assert.equal(found.length, 4);
  const page = await explore(["dump.json"]);
  assert.deepEqual(await nodes(page, "faulty"), [4, 8, 14, 21]);
  for (const line of found) await shows(page, "#flaws", line.slice(1));
  assert.deepEqual(await nodes(page, "selected"), [4]);
  await shows(page, "#pointers", "Predecessor: 28 (wrong: should be 1)");
  await shows(page, "main", "6 nodes, 5 bits, and 1 dead node");
  await page.locator("#flaws button").nth(2).click();
  assert.deepEqual(await nodes(page, "selected"), [14]);
});

/** The example, but for three keys, which the origin says that it owns. */
function writeFlawedProgram() {
  const example = readFileSync(new URL("../../examples/node.py", import.meta.url), "utf8");
  const step = 'reply = nodes[event["node"]].step(event)';
  assert.ok(example.includes(step));
  const flaw = `${step}
            if event["type"] == "lookup" and event["key"] in ("10", "11", "17"):
                reply = {"answers": [{"ticket": event["ticket"], "owner": event["node"]}]}`;
  write("flawed.py", example.replace(step, flaw));
}

test("a program is given every key of a small ring", async () => {
  writeFlawedProgram();
  const page = await explore([...SIX, "--", "python3", "flawed.py"]);
  await shows(page, "#tally", "a wrong answer for 3 of the 32 keys");
  await page.fill("#key", "12");
  await shows(page, "#verdict", "Correct");
  await page.click("#next-failure");
  assert.equal(await page.inputValue("#key"), "17");
});

test("on a wide ring, the page says which keys a program was given", async () => {
  writeFlawedProgram();
  const page = await explore([...SIX.with(1, "32"), "--", "python3", "flawed.py"]);
  await shows(page, "#tally", "the 7 keys that were tried: each node's id");
  await page.fill("#key", "10");
  await shows(page, "#stand-in", "This key was not tried. Below is the lookup of 14.");
  await page.fill("#key", "14");
  assert.ok(await page.isHidden("#stand-in"));
});
