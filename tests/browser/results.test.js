// Whether what the pages of tunings, searches, timelines and frontiers say is so.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, renameSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import {
  PHONE,
  attributes,
  chordsim,
  folder,
  hasEveryCellInView,
  open,
  shows,
  write,
} from "./support.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** The rows of the table of numbers that a plot links to. None of these has a quoted comma. */
async function numbersOf(page) {
  const link = await page
    .getByRole("link", { name: "CSV" })
    .first()
    .evaluate((it) => it.href);
  const [headings, ...rows] = readFileSync(new URL(link), "utf8")
    .trim()
    .split("\n")
    .map((row) => row.split(","));
  return rows.map((row) => Object.fromEntries(headings.map((heading, at) => [heading, row[at]])));
}

test("a tuning shows the numbers that failed a candidate, and all that it missed", async () => {
  // Each repeat of the cheaper candidate has about an even chance of a failure.
  write(
    "luck.ron",
    `(repeats: 2, ring: (bits: 2, members: [0, 2]), lookups: (list: [(from: 0, key: 3)]),
      routing: (on_timeout: GiveUp, retries: 0),
      variants: {"cheap": {"network.loss": 0.2}, "dear": {"network.header_bytes": 1000}},
      expect: [(metric: "lookups.unknown", max: 0), (metric: "lookups.correct", min: 1), (metric: "hops.mean", near: 1)])`,
  );
  const tune = (seed) => [
    "tune",
    "luck.ron",
    "--minimize",
    "bytes.total",
    "--seed",
    `${seed}`,
    "--set",
    "ring.bits=3",
  ];
  const isUnconfirmed = (seed) => chordsim(tune(seed)).includes("not confirmed");
  assert.ok([...Array(60).keys()].some(isUnconfirmed));
  const page = await open("results/luck/tune/report.html", PHONE);
  await shows(page, "tbody tr", "not confirmed: missed lookups.unknown, lookups.correct");
  assert.match(
    await page.innerText('tbody tr [data-heading="lookups.unknown"] .bad'),
    /^(0\.5|1)\b/,
  );
  await shows(page, "main", "Overridden: ring.bits = 3");
  await shows(page, "main", "Warning: an expectation on `hops.mean` is no target");
  await hasEveryCellInView(page);
  assert.ok((await numbersOf(page)).some((row) => row.variant === "dear"));
});

test("no link of a committed page is dead", async () => {
  const listed = spawnSync("git", ["ls-files", "results"], { cwd: ROOT, encoding: "utf8" });
  const files = listed.stdout.trim().split("\n");
  const page = await open(relative(folder, join(ROOT, "results/index.html")));
  for (const file of files.filter((it) => it.endsWith(".html"))) {
    await page.goto(pathToFileURL(join(ROOT, file)).href);
    const links = await page.locator("a").evaluateAll((all) => all.map((it) => it.href));
    const dead = links.filter((link) => !files.includes(relative(ROOT, fileURLToPath(link))));
    assert.deepEqual(dead, []);
  }
});

test("a result that has been moved leads back to its index, or nowhere", async () => {
  chordsim(["run", "examples/four-bit-ring", "--out", "moved"]);
  renameSync(join(folder, "moved/examples/four-bit-ring"), join(folder, "moved/mine"));
  chordsim(["run", "examples/five-bit-ring", "--out", "moved"]);
  assert.deepEqual(await attributes(await open("moved/mine/report.html"), "#back", "id"), []);
  const page = await open("moved/index.html");
  await page.getByRole("link", { name: "mine" }).click();
  await page.getByRole("link", { name: "All results" }).click();
  await shows(page, "h1", "chordsim results");
});

test("a published value goes under its source in a plot's numbers", async () => {
  write(
    "cited.ron",
    `(ring: (nodes: 16), sweep: {"ring.bits": [8, 9]}, plots: [(metrics: ["hops.mean"])],
      expect: [(metric: "hops.mean", near: 2, source: "A paper")])`,
  );
  chordsim(["run", "cited.ron"]);
  const rows = await numbersOf(await open("results/cited/report.html"));
  const whose = new Set(rows.map(({ series, source }) => `${series}/${source}`));
  assert.deepEqual(whose, new Set(["chordsim/", "A paper/A paper"]));
});

test("a frontier's table, plot and numbers have one cost, and its settings", async () => {
  write(
    "frontier.ron",
    `(ring: (nodes: 16), maintenance: (), lookups: (per_second: 1), duration: "2min",
      sweep: {"ring.successors": [2, 4]},
      plots: [(metrics: ["latency_ms.mean"], against: "bytes.per_node_s", frontier: true)])`,
  );
  chordsim(["run", "frontier.ron"]);
  const page = await open("results/frontier/report.html");
  const headings = await page.locator('[aria-label="Points"] th').allInnerTexts();
  assert.deepEqual(
    headings.filter((it) => it.includes("bytes")),
    ["bytes.per_node_s"],
  );
  const settings = (await numbersOf(page)).map((row) => row["ring.successors"]);
  assert.deepEqual(new Set(settings), new Set(["2", "4"]));
  await hasEveryCellInView(await open("results/frontier/report.html", PHONE));
});

test("a timeline groups its marks, says what healed, and names what it reads", async () => {
  const crashes = Array.from(
    { length: 12 },
    (_, at) => `(at: "${10 + at}s", action: Crash(count: 1))`,
  );
  write(
    "crashes.ron",
    `(ring: (nodes: 100, successors: 6), maintenance: (), lookups: (per_second: 2), duration: "20min",
      script: [${crashes}], plots: [(metrics: ["latency_ms.mean"], against: "time")])`,
  );
  chordsim(["run", "crashes.ron"]);
  const page = await open("results/crashes/report.html");
  const words = (await page.locator("figure svg text").allTextContents()).join(" ");
  assert.match(words, /Crash ×12/);
  assert.match(words, /Successor lists and predecessors healed [\d.]+ s after the last/);
  await page.focus("figure");
  assert.match(await page.innerText("output"), /at 0 min: latency_ms\.mean = .*\(ms\)/);
});

test("a search has a page with the steps, and a command that replays them", async () => {
  chordsim(["search", "zave/search-original", "--schedules", "300", "--out", "found"], 1);
  const page = await open("found/index.html", PHONE);
  await page.getByRole("link", { name: "search-original" }).click();
  const [, invariant] = (await page.innerText("h2")).match(/^(\w+) breaks in \d+ steps/);
  await shows(page, '[aria-label="Steps"]', "the ring is ideal");
  await hasEveryCellInView(page);
  const [, command, file] = (await page.innerText("pre")).split(" ");
  assert.ok(chordsim([command, `found/zave/search-original/search/${file}`]).includes(invariant));
});
