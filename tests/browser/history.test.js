import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import {
  PHONE,
  arrows,
  explore,
  fitsItsScreen,
  isLegible,
  middle,
  nodes,
  shows,
  tabTo,
  write,
} from "./support.js";

const DISORDER = [fileURLToPath(new URL("disorder.ron", import.meta.url))];

test("each step of a script moves its pointers", async () => {
  const page = await explore(DISORDER);
  assert.deepEqual(await arrows(page, "successor"), ["0>18", "18>40", "40>0"]);
  await page.click("#next");
  await shows(page, "#frame", "Step 1 of 15, at 10 s 5 joins");
  assert.deepEqual(await arrows(page, "astray"), ["0>18"]);
  await page.click("#next");
  await shows(page, "#frame", "18's predecessor: 5 (before: 0)");
  await page.check("#predecessors");
  assert.ok((await arrows(page, "predecessor")).includes("18>5"));
  await page.click("#next");
  await shows(page, "#frame", "0's successors: 5, 40 (before: 18, 40)");
  assert.deepEqual(await arrows(page, "former"), ["0>18"]);
  await page.check("#lists");
  assert.deepEqual(await arrows(page, "later"), ["0>40", "18>0", "40>18"]);
});

test("the invariant breaks at its step, and not before", async () => {
  const page = await explore(DISORDER);
  await shows(page, "#findings", "OrderedRing will break");
  await page.getByRole("button", { name: "at step" }).click();
  await shows(page, "#frame", "OrderedRing breaks here. 0's best successor is 40, which skips 18.");
  await shows(page, "#findings", "skips another ring member");
  assert.deepEqual(await nodes(page, "culprit"), [0, 18, 40]);
  await isLegible(page, "light");
  await isLegible(page, "dark");
  await page.keyboard.press("ArrowLeft");
  await shows(page, "#findings", "OrderedRing will break");
  assert.deepEqual(await nodes(page, "culprit"), []);
});

test("the slider is dragged to the end, and keyed back", async () => {
  const page = await explore(DISORDER);
  const { x, y } = await middle(page.locator("#position"));
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 400, y, { steps: 4 });
  await page.mouse.up();
  assert.deepEqual(await arrows(page, "astray"), ["0>40", "18>0", "40>18"]);
  for (let presses = 0; presses < 3; presses++) await page.keyboard.press("ArrowLeft");
  assert.deepEqual(await arrows(page, "dead"), ["0>5", "18>21", "40>49"]);
  assert.deepEqual(await nodes(page, "gone"), [5, 21, 49]);
  await shows(page, "#overview", "0 5 (dead), 40 (wrong)");
});

test("the other view has the starting ring's lookups, and each keeps its place", async () => {
  const page = await explore(DISORDER, PHONE);
  assert.ok(await page.isHidden("#handle"));
  await page.tap("#next");
  await fitsItsScreen(page);
  await page.tap("#show-lookups");
  await page.fill("#key", "3");
  await shows(page, "#verdict", "Correct: the owner is 18");
  await page.tap("#show-history");
  await shows(page, "#frame", "5 joins");
});

test("a message that a script delivers is drawn, with the list that its answer promises", async () => {
  write(
    "held.ron",
    `(
    ring: (bits: 6, members: [0, 20, 40], successors: 2), lookups: (count: 0), duration: "17s",
    maintenance: (without: [JoinRecheck], timers: false),
    script: [
      (at: "1s", action: Join(id: 7, via: 40)),
      (at: "5s", action: Stabilize(7)),
      (at: "10s", action: HoldMessages),
      (at: "11s", action: Join(id: 14, via: 0)),
      (at: "12s", action: Deliver(message: Ask, from: 14, to: 0)),
      (at: "13s", action: Stabilize(0)),
      (at: "14s", action: Deliver(message: AskView, from: 0, to: 20)),
      (at: "14s", action: Deliver(message: View, from: 20, to: 0)),
      (at: "15s", action: Deliver(message: AskView, from: 0, to: 7)),
      (at: "15s", action: Deliver(message: View, from: 7, to: 0)),
      (at: "16s", action: Deliver(message: Decided, from: 0, to: 14)),
      (at: "16s", action: Deliver(message: AskView, from: 14, to: 0)),
    ],
  )`,
  );
  const page = await explore(["held.ron"]);
  await page.getByRole("button", { name: "at step 12" }).first().click();
  await shows(page, "#frame", "0 gets AskView from 14");
  await shows(page, "#frame", "14 asks 0 for its predecessor and successors");
  await shows(page, "#frame", "14's list is judged as 7, 20");
  assert.deepEqual(await arrows(page, "message"), ["14>0"]);
  assert.deepEqual(await nodes(page, "joining"), [14]);
});

test("timers, churn and a partition make frames too", async () => {
  write(
    "churn.ron",
    `(
    ring: (nodes: 12, successors: 3), maintenance: (), churn: (per_second: 0.02),
    lookups: (count: 0), duration: "5min", script: [(at: "290s", action: Partition(count: 3))],
  )`,
  );
  const page = await explore(["churn.ron"]);
  await page.click("#play");
  await page.locator("#frame", { hasText: "Step 2 of" }).waitFor();
  await page.getByRole("button", { name: "Pause" }).click();
  await tabTo(page, "#position");
  await page.keyboard.press("End");
  await shows(page, "#findings", "The network was partitioned");
  assert.ok((await nodes(page, "cut-off")).length > 0);
});

test("a node that has been chosen stays, and no word of the table is split", async () => {
  const page = await explore(DISORDER, PHONE);
  await page.selectOption("#node", "18");
  for (let step = 0; step < 12; step++) {
    await page.tap("#next");
    assert.equal(await page.inputValue("#node"), "18");
  }
  const lines = (all) => all.map((flaw) => flaw.getClientRects().length);
  assert.deepEqual(new Set(await page.locator("#overview .bad").evaluateAll(lines)), new Set([1]));
});

test("in mid-join a lookup goes wrong, and after the messages of a round it comes right", async () => {
  const page = await explore(["examples/join"]);
  await page.fill("#position", "3");
  await shows(page, "#frame", "Wrong: it answers 32, and the owner is 26");
  assert.deepEqual(await arrows(page, "hop"), ["8>21"]);
  await page.fill("#position", "6");
  await shows(page, "#frame", "Caused by 21 asks 32 for its predecessor and successors");
  await page.click("#next");
  await shows(page, "#frame", "Correct: the owner is 26");
});

test("a message shows what it says, and one to a dead node is among the causes", async () => {
  const join = await explore(["examples/join"]);
  await join.fill("#position", "6");
  await shows(
    join,
    "#frame",
    "32 tells 21 its predecessor and successors: predecessor 26; successors 38",
  );
  for (const faults of [
    "faults: (crashed_ids: [20]), script: [",
    'script: [(at: "1s", action: Crash(id: 20)),',
  ]) {
    write(
      "dead.ron",
      `(ring: (bits: 6, members: [0, 20, 40, 50], successors: 2), lookups: (count: 0), duration: "9s",
        maintenance: (timers: false), ${faults} (at: "5s", action: Stabilize(0))])`,
    );
    const page = await explore(["dead.ron"]);
    await page.click("#back");
    await shows(page, "#frame", "0 asks 20 for its predecessor and successors. But 20 is dead");
  }
});

test("the address keeps the view, the step and the lookup", async () => {
  const page = await explore(DISORDER);
  await page.fill("#position", "3");
  await page.waitForURL(/step=3/);
  await page.reload();
  await shows(page, "#frame", "Step 3 of 15");
  await page.click("#show-lookups");
  await page.selectOption("#origin", "40");
  await page.fill("#key", "19");
  await page.click("#next");
  await page.waitForURL(/key=19&step=0/);
  await page.reload();
  await shows(page, "#verdict", "at node 40");
  assert.equal(await page.inputValue("#key"), "19");
});

test("on a phone, every control fits a finger", async () => {
  const page = await explore(["examples/join"], PHONE);
  for (const view of ["history", "lookups"]) {
    await page.tap(`#show-${view}`);
    const controls = page.locator(
      ":is(button, select, #key, #position, .options label, summary):visible",
    );
    const isSmall = ({ offsetWidth, offsetHeight }) => Math.min(offsetWidth, offsetHeight) < 44;
    for (const control of await controls.all()) {
      assert.ok(!(await control.evaluate(isSmall)), await control.evaluate((it) => it.outerHTML));
    }
  }
});
