import assert from "node:assert/strict";
import { test } from "node:test";

import {
  HOSTILE,
  PHONE,
  attributes,
  chordsim,
  explore,
  fitsItsScreen,
  hasEveryCellInView,
  isLegible,
  middle,
  open,
  shows,
  tabTo,
  troubles,
  write,
} from "./support.js";

/** The longest path on a full ring of m bits has m - 1 hops, so one expectation is wrong. */
function runSweep(out, about = "Full rings", source = "Arithmetic") {
  write(
    "full.ron",
    `(
    about: ${JSON.stringify(about)}, ring: (bits: 4, layout: Even), lookups: (count: 2000),
    sweep: {"ring.nodes": [4, 8, 16]},
    expect: [
      (metric: "hops.max", at: {"ring.nodes": 16}, near: 4, within: 0, source: ${JSON.stringify(source)}),
      (metric: "failure_rate", max: 0),
    ],
    plots: [(metrics: ["hops.max"])],
  )`,
  );
  chordsim(["run", "full.ron", "--out", out], 1);
}

test("the index leads to each report, with its verdicts and its scenario", async () => {
  runSweep("shelf");
  chordsim(["run", "examples/four-bit-ring", "--out", "shelf"]);
  const page = await open("shelf/index.html");
  await shows(page, "main", "1 of 2 results FAILED");
  await page.getByRole("link", { name: "examples/four-bit-ring" }).click();
  await shows(page, "h1", "examples/four-bit-ring");
  await page.getByRole("link", { name: "All results" }).click();
  await shows(page, "h2", "Failed");
  await shows(page, ".results", "hops.max is 3, and should be 4 ±0");
  await tabTo(page, 'a[href^="full/"]');
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "Verdicts" }).click();
  await shows(page, ":target", "Verdicts");
  const verdict = await page
    .locator('[aria-label="Verdicts"] tr', { hasText: "Arithmetic" })
    .innerText();
  assert.match(verdict, /FAILED/);
  assert.match(verdict, /\t3\t.*4/);
  assert.equal(await page.locator('[aria-label="Points"] tbody tr').count(), 3);
  await shows(page, "main", "chordsim run result.json");
  write("again.ron", await page.locator("pre").last().innerText());
  const points = (file) =>
    JSON.parse(chordsim(["run", file, "--json", "--out", "again"], 1)).points;
  assert.deepEqual(points("again.ron"), points("full.ron"));
});

test("a plot gives its values to the pointer and to the keyboard", async () => {
  runSweep("plots");
  const page = await open("plots/full/report.html");
  const reading = async (nodes, hops) =>
    assert.match(
      await page.locator("output").first().innerText(),
      new RegExp(`\\b${nodes}\\b.*\\b${hops}\\b`),
    );
  const { x, y } = await middle(page.locator(".readings circle").nth(1));
  await page.mouse.move(x + 6, y - 6);
  await reading(8, 3);
  await tabTo(page, "figure");
  await page.keyboard.press("Home");
  await reading(4, 2);
  await page.keyboard.press("End");
  await page.keyboard.press("ArrowRight");
  await shows(page, "output", "hops.max = 3; hops.max = 4 (Arithmetic)");
  await page.keyboard.press("ArrowLeft");
  await reading(8, 3);
  assert.deepEqual(await attributes(page, "figure a", "href"), ["hops.max.svg", "hops.max.csv"]);
});

test("the report and the index fit a phone, in light and in dark", async () => {
  runSweep("phone");
  for (const file of ["phone/index.html", "phone/full/report.html"]) {
    const page = await open(file, PHONE);
    await fitsItsScreen(page);
    await isLegible(page, "light");
    await isLegible(page, "dark");
  }
});

test("on a phone, ours and the reference are in view, and a plot's text can be read", async () => {
  runSweep("narrow");
  const page = await open("narrow/full/report.html", PHONE);
  await shows(page, '[aria-label="Verdicts"] [data-heading="reference"]', "4");
  await hasEveryCellInView(page);
  const pixels = (text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
  assert.ok((await page.locator("figure text").first().evaluate(pixels)) >= 10);
  const failure = await page.getByText("hops.max is 3").boundingBox();
  assert.ok(failure.y < PHONE.viewport.height / 2);
});

test("a scenario's text stays text on every page", async () => {
  runSweep("hostile", HOSTILE, HOSTILE);
  const report = await open("hostile/full/report.html");
  await shows(report, '[aria-label="Verdicts"]', HOSTILE);
  const [index, explorer] = [await open("hostile/index.html"), await explore(["full.ron"])];
  await explorer.click("summary");
  await shows(explorer, "#verdict", "Correct");
  for (const page of [report, index, explorer]) {
    await shows(page, "main", HOSTILE);
    assert.deepEqual(await attributes(page, "img, [onload], [onerror]", "class"), []);
  }
});

test("these tests notice an exception, a console error and a request", async () => {
  write("noisy.html", `<meta charset="utf-8">${HOSTILE.replace("<!--", "")}`);
  await open("noisy.html");
  const kinds = new Set(troubles.splice(0).map((trouble) => trouble.split(":")[0]));
  assert.deepEqual([...kinds].sort(), ["console", "exception", "request"]);
});
