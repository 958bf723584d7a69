import assert from "node:assert/strict";
import { test } from "node:test";

import {
  PHONE,
  arrows,
  attributes,
  chordsim,
  explore,
  fitsItsScreen,
  isLegible,
  middle,
  nodes,
  shows,
  tabTo,
} from "./support.js";

const SIX = ["--bits", "5", "--members", "1,4,8,14,21,28"];
const DAMAGED = [
  ...SIX,
  "--set",
  "faults.crashed_ids=[21]",
  "--set",
  "ring.overrides.28.successor=4",
  "--set",
  "routing.on_timeout=GiveUp",
  "--set",
  "ring.successors=1",
];

/** Where a share of the way round the ring is on the screen, a little outside it. */
async function onRing(page, turn) {
  const track = page.locator("#ring .track");
  const [{ x, y }, { width }] = [await middle(track), await track.boundingBox()];
  const [radius, angle] = [0.57 * width, 2 * Math.PI * turn];
  return { x: x + radius * Math.sin(angle), y: y - radius * Math.cos(angle) };
}

async function grabKey(page) {
  const { x, y } = await middle(page.locator("#handle"));
  await page.mouse.move(x, y);
  await page.mouse.down();
}

async function moveTo(page, turn) {
  const { x, y } = await onRing(page, turn);
  await page.mouse.move(x, y);
  return page.inputValue("#key");
}

function lookup(ring, from, key) {
  return JSON.parse(chordsim(["lookup", ...ring, "--from", from, "--key", key, "--json"]));
}

test("dragging the key all the way round shows what the command finds", async () => {
  const page = await explore(DAMAGED);
  await page.selectOption("#origin", "8");
  await grabKey(page);
  const outcomes = new Set();
  for (let key = 0; key < 32; key++) {
    assert.equal(await moveTo(page, key / 32), `${key}`);
    const { path, owner, outcome } = lookup(DAMAGED, "8", `${key}`);
    const words = { correct: "Correct", wrong: "Wrong", unknown: "No answer" }[outcome];
    const verdict = await page.innerText("#verdict");
    assert.match(verdict, new RegExp(`${words}:.* owner is ${owner}\\s+Path ${path.join(" → ")},`));
    assert.deepEqual(
      await arrows(page, "hop"),
      path.slice(1).map((to, at) => `${path[at]}>${to}`),
    );
    outcomes.add(outcome);
  }
  assert.equal(outcomes.size, 3);
  await page.mouse.up();
  assert.equal(await moveTo(page, 0.5), "31");
});

test("a click selects a node, and shows its fingers as chords and as a table", async () => {
  const page = await explore(SIX);
  await page.click('#ring [data-id="8"]');
  assert.deepEqual(await arrows(page, "finger"), ["8>14", "8>21", "8>28"]);
  await shows(page, "#pointers tbody", "0 9 14 2 1 10 14 2 2 12 14 2 3 16 21 1 4 24 28 0");
  await page.click("#start-here");
  assert.deepEqual(await nodes(page, "origin"), [8]);
  await page.uncheck("#chords");
  assert.deepEqual(await arrows(page, "finger"), []);
  const { x, y } = await onRing(page, 18 / 32);
  await page.mouse.click(x, y);
  assert.deepEqual(await nodes(page, "owner"), [21]);
});

test("each hop has its reason, and play goes through them", async () => {
  const page = await explore(["examples/five-bit-ring"]);
  await shows(page, "#verdict", "Path 4 → 21 → 28, 2 hops");
  await page.click("#next");
  await shows(page, "#verdict", "31 is not in (4, 8], so it chooses 21");
  await shows(page, "#verdict", "21 (finger 4): chosen");
  assert.deepEqual(await arrows(page, "hop"), ["4>21"]);
  await page.click("#steps li:last-child");
  await shows(page, "#verdict", "31 is in (28, 1], so it answers with its successor, 1");
  assert.deepEqual(await nodes(page, "selected"), [28]);
  await page.click("#back");
  await shows(page, "#verdict", "Step 2 of 3: at node 21");

  await page.getByRole("button", { name: "14 from 14" }).click();
  await page.click("#play");
  await page.locator("#verdict.correct").waitFor();
  await shows(page, "#play", "Play");
  await shows(page, "#steps", "14 is this node's own id");
});

test("the keyboard alone does it all", async () => {
  const page = await explore(SIX);
  await tabTo(page, "#handle");
  const moves = {
    Home: 0,
    ArrowLeft: 31,
    PageUp: 1,
    ArrowUp: 2,
    PageDown: 1,
    End: 31,
    ArrowRight: 0,
  };
  for (const [press, key] of Object.entries(moves)) {
    await page.keyboard.press(press);
    assert.equal(await page.getAttribute("#handle", "aria-valuetext"), `${key}`, press);
  }
  await tabTo(page, "#origin");
  await page.keyboard.press("ArrowDown");
  await tabTo(page, "#key");
  await page.keyboard.type("0x1F");
  await shows(page, "#verdict", "Path 4 → 21 → 28");
  await tabTo(page, "#next");
  await page.keyboard.press("Enter");
  await page.keyboard.press("ArrowRight");
  await shows(page, "#verdict", "at node 21");
  await tabTo(page, "#node");
  await page.keyboard.press("ArrowDown");
  assert.deepEqual(await arrows(page, "finger"), ["28>1", "28>4", "28>14"]);
});

test("a key that is not on the ring is refused, and has no verdict", async () => {
  const page = await explore(SIX);
  await page.fill("#key", "10");
  for (const bad of ["32", "-1", "1.5", "0x20"]) {
    await page.fill("#key", bad);
    await shows(page, "#key-error", "from 0 to 31");
    await shows(page, "#verdict", "No key");
    assert.ok(await page.isHidden("#verdict.correct"));
  }
  await page.fill("#key", " 3 ");
  assert.ok(await page.isHidden("#key-error"));
});

test("crashed nodes, bad pointers and failures stand out, in words and shapes", async () => {
  const page = await explore(DAMAGED);
  assert.equal(await page.locator('#ring [data-id="21"] .cross').count(), 1);
  assert.deepEqual(await nodes(page, "faulty"), [1, 4, 8, 14, 28]);
  await page.click('#ring [data-id="21"]');
  await shows(page, "#pointers", "It has crashed");
  assert.ok(await page.isDisabled("#start-here"));
  await page.click('#ring [data-id="4"]');
  await shows(page, "#pointers tbody", "4 20 21 0 dead");
  assert.deepEqual(await arrows(page, "bad-finger"), ["4>21"]);

  await page.selectOption("#origin", "28");
  await shows(page, "#pointers", "Successor: 4 (wrong: should be 1)");
  const outcomes = Array.from({ length: 32 }, (_, key) => lookup(DAMAGED, "28", `${key}`).outcome);
  const count = (outcome) => outcomes.filter((it) => it === outcome).length;
  await shows(page, "#tally", `a wrong answer for ${count("wrong")} of the 32 keys`);
  await shows(page, "#tally", `no answer for ${count("unknown")} of the 32 keys`);
  await page.fill("#key", "28");
  await page.click("#next-failure");
  await shows(page, "#verdict", "Wrong: it answers 4, and the owner is 1");
  assert.deepEqual(await arrows(page, "wrong-answer"), ["28>4"]);
  await shows(page, "#legend", "keys answered wrongly");
  await isLegible(page, "light");
  await isLegible(page, "dark");
});

test("a ring of 160 bits is exact to the last key", async () => {
  const ring = ["--bits", "160", "--set", "ring.nodes=40"];
  const page = await explore(ring);
  const ids = await attributes(page, "#origin option", "value");
  const owner = () => page.getAttribute("#ring .owner", "data-id");
  await page.fill("#key", ids[20]);
  assert.equal(await owner(), ids[20]);
  await page.fill("#key", `${BigInt(ids[20]) + 1n}`);
  assert.equal(await owner(), ids[21]);

  await page.check("#even");
  await grabKey(page);
  const { path } = lookup(ring, ids[0], await moveTo(page, 30.5 / 40));
  assert.equal(await owner(), ids[31]);
  assert.deepEqual(
    await arrows(page, "hop"),
    path.slice(1).map((to, at) => `${path[at]}>${to}`),
  );
  await page.mouse.up();
  await page.setViewportSize(PHONE.viewport);
  await fitsItsScreen(page);
});

test("a ring of one node owns every key", async () => {
  const page = await explore(["--bits", "1", "--members", "1"]);
  await page.fill("#key", "0");
  await shows(page, "#verdict", "Correct: the owner is 1 Path 1, 0 hops");
});

test("on a phone a finger drags the key and taps a node", async () => {
  const page = await explore(DAMAGED, PHONE);
  await fitsItsScreen(page);
  const touch = await page.context().newCDPSession(page);
  const send = (type, ...touchPoints) =>
    touch.send("Input.dispatchTouchEvent", { type, touchPoints });
  await send("touchStart", await middle(page.locator("#handle")));
  for (const key of [26, 24, 22, 19]) await send("touchMove", await onRing(page, key / 32));
  await send("touchEnd");
  await page.waitForFunction(() => document.getElementById("key").value === "19");
  await page.tap('#ring [data-id="14"]');
  assert.equal(await page.inputValue("#node"), "14");
});

test("on a phone a scroll from the rim is only a scroll, and a tap there moves the key", async () => {
  const page = await explore(SIX, PHONE);
  await page.tap("#next");
  const [key, { x, y }] = [await page.inputValue("#key"), await onRing(page, 18 / 32)];
  const touch = await page.context().newCDPSession(page);
  await touch.send("Input.synthesizeScrollGesture", {
    x,
    y,
    yDistance: -80,
    gestureSourceType: "touch",
  });
  assert.equal(await page.inputValue("#key"), key);
  await shows(page, "#verdict", "Step 1 of");
  const tap = await onRing(page, 18 / 32);
  await page.touchscreen.tap(tap.x, tap.y);
  await page.waitForFunction(() => document.getElementById("key").value === "18");
});

test("after Back, the menus agree with the page", async () => {
  const page = await explore(SIX);
  await page.selectOption("#origin", "8");
  await page.goto("about:blank");
  await page.goBack();
  await page.waitForTimeout(100);
  assert.deepEqual(await nodes(page, "origin"), [Number(await page.inputValue("#origin"))]);
  assert.deepEqual(await nodes(page, "selected"), [Number(await page.inputValue("#node"))]);
});

test("a wide ring has one spelling, which tells a key from its node and can be typed", async () => {
  for (const [bits, label] of [
    ["160", /^0x[0-9a-f]{4}…$/],
    ["64", /^\d{4,}…$/],
  ]) {
    const page = await explore(["--bits", bits, "--set", "ring.nodes=20"]);
    const [ids, labels] = [
      await attributes(page, "#origin option", "value"),
      await page.locator("#origin option").allInnerTexts(),
    ];
    assert.deepEqual(
      labels.filter((it) => !label.test(it)),
      [],
    );
    await page.fill("#key", labels[5]);
    assert.equal(await page.getAttribute("#ring .owner", "data-id"), ids[5]);
    await page.fill("#key", `${BigInt(ids[1]) + 1n}`);
    const [, key, end] = (await page.innerText("#steps")).match(/(\S+) is not in \(\S+,\s(\S+)\]/);
    assert.ok(end === labels[1] && key !== end, `${key} and ${end}`);
  }
});

test("Next failure stays where it is, and on a crowded ring the owner has a label", async () => {
  const page = await explore([
    "--bits",
    "16",
    "--set",
    "ring.nodes=200",
    "--set",
    "faults.crashed=0.1",
    "--set",
    "routing.on_timeout=GiveUp",
  ]);
  const place = await page.locator("#next-failure").boundingBox();
  for (let clicks = 0; clicks < 3; clicks++) {
    await page.click("#next-failure");
    assert.deepEqual(await page.locator("#next-failure").boundingBox(), place);
    const owner = page.locator("#ring .owner");
    const words = (await owner.locator("text").allTextContents()).join(" ");
    assert.ok(
      words.includes("owner") && words.includes(await owner.getAttribute("data-id")),
      words,
    );
  }
});

test("names label the nodes, and a key can be typed as one", async () => {
  const ring = ["--bits", "8", "--members", "sha1:abc,sha1:<b>,3"];
  const page = await explore(ring);
  await shows(page, "#origin", "abc (157)");
  await shows(page, "#origin", "<b> (");
  await page.fill("#key", "sha1:some file");
  const { key } = lookup(ring, "3", "sha1:some file");
  await page.locator(`#handle[aria-valuetext="${key}"]`).waitFor();
});
