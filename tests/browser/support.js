// Runs the real binary in a scratch folder, and opens what it wrote from disk in Chromium.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after, afterEach, before } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const BUILT = fileURLToPath(new URL("../../target/debug/chordsim", import.meta.url));
const BINARY = resolve(process.env.CHORDSIM ?? BUILT);

export const WIDE = { viewport: { width: 1280, height: 720 } };
export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

/** It would run, fetch, or end an element early, wherever it was not escaped. */
export const HOSTILE = `</script></title></pre><img src=x onerror="throw 1"><svg/onload='throw 2'>&lt;<!--`;

export const folder = mkdtempSync(join(tmpdir(), "chordsim-"));
/** Console errors, exceptions, dialogs and requests. Any that is left fails the test. */
export const troubles = [];
let browser;

before(async () => {
  const onPath = process.env.PATH.split(delimiter).map((place) => join(place, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert.ok(executablePath, "put chromium on PATH, or name it in CHROMIUM");
  browser = await chromium.launch({ executablePath });
});

afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  assert.deepEqual(troubles.splice(0), []);
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

export function write(name, text) {
  writeFileSync(join(folder, name), text);
}

/** Gives its standard output. */
export function chordsim(words, status = 0) {
  const result = spawnSync(BINARY, words, { cwd: folder, encoding: "utf8" });
  assert.equal(result.status, status, result.error ?? result.stderr);
  return result.stdout;
}

/** Gives the standard error of a command that refuses its input. */
export function complaint(words) {
  const result = spawnSync(BINARY, words, { cwd: folder, encoding: "utf8" });
  assert.equal(result.status, 2);
  return result.stderr;
}

export async function open(file, options = WIDE) {
  const context = await browser.newContext({ ...options, offline: true });
  context.setDefaultTimeout(20_000);
  const page = await context.newPage();
  page.on("pageerror", (error) => troubles.push(`exception: ${error}`));
  page.on("console", (message) => {
    if (["error", "warning"].includes(message.type())) troubles.push(`console: ${message.text()}`);
  });
  page.on("dialog", (dialog) => {
    troubles.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  page.on("request", (request) => {
    const isPage = request.isNavigationRequest() && request.url().startsWith("file:");
    if (!isPage) troubles.push(`request: ${request.url()}`);
  });
  await page.goto(pathToFileURL(join(folder, file)).href);
  return page;
}

export async function explore(words, options = WIDE) {
  return open(chordsim(["explore", ...words]).trim(), options);
}

/** Asserts that what `selector` finds shows `text`, however it is spaced. */
export async function shows(page, selector, text) {
  const shown = (await page.locator(selector).first().innerText()).replace(/\s+/g, " ");
  assert.ok(shown.includes(text), `no \`${text}\` in \`${shown}\``);
}

/** An attribute of everything that `selector` finds. */
export function attributes(page, selector, name) {
  return page
    .locator(selector)
    .evaluateAll((all, name) => all.map((it) => it.getAttribute(name)), name);
}

/** The explorer's arrows of one kind, each as `from>to`. */
export function arrows(page, kind) {
  return page
    .locator(`#ring .arrow.${kind}`)
    .evaluateAll((all) => all.map(({ dataset }) => `${dataset.from}>${dataset.to}`));
}

/** The explorer's nodes that have a role, in ring order. */
export async function nodes(page, role) {
  return (await attributes(page, `#ring .node.${role}`, "data-id"))
    .map(Number)
    .sort((a, b) => a - b);
}

export async function middle(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

export async function tabTo(page, selector) {
  for (let presses = 0; presses < 40; presses++) {
    await page.keyboard.press("Tab");
    if (await page.evaluate((wanted) => document.activeElement.matches(wanted), selector)) return;
  }
  assert.fail(`the tab key does not reach ${selector}`);
}

export async function fitsItsScreen(page) {
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  assert.ok(width <= page.viewportSize().width, `the page is ${width} pixels wide`);
}

export async function hasEveryCellInView(page) {
  const edges = (all) => all.map((cell) => cell.getBoundingClientRect().right);
  const right = await page.locator("td").evaluateAll(edges);
  assert.ok(right.length > 0 && Math.max(...right) <= page.viewportSize().width);
}

/** Asserts that the page takes the scheme, and that its text has the contrast that WCAG AA asks. */
export async function isLegible(page, colorScheme) {
  await page.emulateMedia({ colorScheme });
  const { paper, poor } = await page.evaluate(() => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const luminance = (...layers) => {
      for (canvas.fillStyle of layers) canvas.fillRect(0, 0, 1, 1);
      const linear = (part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
      const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((part) => linear(part / 255));
      return 0.2126 * r + 0.7152 * g + 0.0722 * b;
    };
    const grounds = (it) =>
      it ? [...grounds(it.parentElement), getComputedStyle(it).backgroundColor] : [];
    const hasText = (it) => [...it.childNodes].some((child) => child.data?.trim());
    const isPoor = (it) => {
      const [a, b] = [luminance(getComputedStyle(it).color), luminance(...grounds(it))];
      return (Math.max(a, b) + 0.05) / (Math.min(a, b) + 0.05) < 4.5;
    };
    const all = [...document.querySelectorAll("main :not(svg *)")];
    const poor = all.filter((it) => it.checkVisibility() && hasText(it) && isPoor(it));
    return { paper: luminance(...grounds(document.body)), poor: poor.map((it) => it.outerHTML) };
  });
  assert.equal(paper < 0.5, colorScheme === "dark");
  assert.deepEqual(poor, []);
}
