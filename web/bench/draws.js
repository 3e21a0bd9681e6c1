/** Times the Explorer and the Overview on a large frame, and on a small one as the baseline. Prints JSON. */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { chromium } from "@playwright/test";
import { launchOptions } from "../tests/support/browser.js";
import { csv } from "../tests/support/frames.js";
import { startServer } from "../tests/support/server.js";

const ROUNDS = 5;
/** A new window takes Chromium most of a second of processor time, which is not the page's. */
const SETTLE_MS = 2000;
const FIRST_ROW = "[role=rowgroup] > [role=row]";
/** It is drawn in the frame in which it gets its width. */
const TIMELINE = ".timeline canvas[width]:not([width='0'])";
const CATEGORIES = ["Scene", "Terrain", "Character", "VFX", "UI"];
const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

function frame(draws) {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  return csv(
    Array.from({ length: draws }, (_, at) => {
      const [pass, ns] = [Math.floor((at * 20) / draws), 200 / (random() + 0.001)];
      return {
        api_id: at + 1,
        pass_id: pass,
        markers: [`Pass ${pass}`, `Object ${Math.floor(random() * 5000)}`],
        category: CATEGORIES[at % CATEGORIES.length],
        pipeline_id: 1 + (at % 300),
        index_count: Math.ceil(random() * 9000),
        instance_count: 1,
        gpu_ns: ns,
        gpu_ns_low: ns * 0.9,
        gpu_ns_high: ns * 1.1,
        samples: 9,
        method: "timestamp",
      };
    }),
  );
}

/** Runs in the page: from a click on a heading, or from the navigation, until `shown` is painted anew. */
async function untilPainted({ shown, heading }) {
  const { document, performance, requestAnimationFrame, setTimeout } = globalThis;
  const text = () => document.querySelector(shown)?.textContent;
  const [before, start] = heading ? [text(), performance.now()] : [undefined, 0];
  if (heading) document.querySelector(`[role=columnheader] [title="${heading}"]`).click();
  while (text() === before) await new Promise(requestAnimationFrame);
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - start;
}

const server = await startServer();
const browser = await chromium.launch(launchOptions());

/** In a new window, whose cache is empty. */
async function visit(path) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.waitForTimeout(SETTLE_MS);
  await page.goto(server.url + path, { waitUntil: "commit" });
  return page;
}

const results = [];
try {
  for (const draws of [1000, 100_000]) {
    const file = join(server.scratch, `${draws}.csv`);
    writeFileSync(file, frame(draws));
    const [{ snapshot_id: id }] = await server.run("import", file);
    const [opens, byTime, byName, overviews] = [[], [], [], []];
    for (let round = 0; round < ROUNDS; round++) {
      const explorer = await visit(`/captures/${id}/explorer`);
      opens.push(await explorer.evaluate(untilPainted, { shown: FIRST_ROW }));
      byTime.push(await explorer.evaluate(untilPainted, { shown: FIRST_ROW, heading: "GPU time" }));
      byName.push(await explorer.evaluate(untilPainted, { shown: FIRST_ROW, heading: "Draw" }));
      await explorer.close();
      const overview = await visit(`/captures/${id}`);
      overviews.push(await overview.evaluate(untilPainted, { shown: TIMELINE }));
      await overview.close();
    }
    results.push({
      draws,
      first_open_ms: opens[0],
      open_ms: median(opens),
      overview_ms: median(overviews),
      sort_by_time_ms: median(byTime),
      sort_by_name_ms: median(byName),
    });
  }
} finally {
  await browser.close();
  await server.stop();
}
process.stdout.write(JSON.stringify(results));
