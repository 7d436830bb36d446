// What must be in view together, on a projector and on a phone.
import assert from "node:assert/strict";
import { test } from "node:test";
import { lessons, phone, projector, puzzles, site, visit } from "./support.mjs";

const sidewaysScroll = () => document.documentElement.scrollWidth - document.documentElement.clientWidth;

/** @type {() => string[]} It runs in the trace, and tries its first, middle and last steps. */
function faultsOfTrace() {
  const faults = [];
  const slider = document.querySelector("#position");
  const panes = [...document.querySelectorAll(".pane")].slice(0, innerWidth > 600 ? 2 : 1);
  const box = (node) => node.getBoundingClientRect();
  const holds = (outer, inner) => inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1 &&
                                  inner.left >= outer.left - 1 && inner.right <= outer.right + 1;
  for (const position of [0, slider.max >> 1, slider.max]) {
    slider.value = position;
    slider.dispatchEvent(new Event("input"));
    for (const pane of panes) {
      const check = (what, isSo) => isSo || faults.push(`${pane.querySelector("select").value} at ${position}: ${what}`);
      const [steps, source, lit, memory, cell] = [".steps", ".source", ".lit", ".memory", ".touched"].map((s) => pane.querySelector(s));
      for (const view of [steps, source, memory]) {
        check(`${view.className} is out of view`, holds(new DOMRect(0, 0, innerWidth, innerHeight), box(view)));
      }
      check("the grid is narrow", box(steps).width >= 230);
      check("the line is cut off", lit && holds(box(source), box(lit)) && lit.scrollWidth <= lit.clientWidth);
      check("the cell is cut off", !cell || holds(box(memory), box(cell)));
    }
  }
  return faults;
}

for (const viewport of [projector, phone]) {
  for (const lesson of lessons) {
    test(`${lesson} at ${viewport.width}: grid, line and memory`, () => visit(`${site}${lesson}.html`, async (page) => {
      assert.equal(await page.evaluate(sidewaysScroll), 0);
      assert.deepEqual(await page.frames()[1].evaluate(faultsOfTrace), [], "within the lesson");
      await page.goto(`${site}traces/${lesson}-trace.html`);
      assert.equal(await page.evaluate(sidewaysScroll), 0);
      assert.deepEqual(await page.evaluate(faultsOfTrace), [], "alone");
    }, { viewport }));
  }

  test(`each puzzle at ${viewport.width}: memory and every move`, () => visit(`${site}index.html`, async (page) => {
    for (const puzzle of puzzles) {
      await page.goto(`${site}play/${puzzle}.html`);
      assert.equal(await page.evaluate(sidewaysScroll), 0, puzzle);
      const { height } = await page.locator(".board .table").boundingBox();
      assert.ok(height <= viewport.height - 50, `${puzzle} is ${height} high`);
    }
  }, { viewport }));
}
