/** Times the Explorer on a large frame, and on a small one as the baseline. Prints JSON. */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { chromium } from "@playwright/test";
import { launchOptions } from "../tests/support/browser.js";
import { csv } from "../tests/support/frames.js";
import { startServer } from "../tests/support/server.js";

const ROUNDS = 5;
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

/** Runs in the page: from a click on a heading, or from the navigation, until new rows are painted. */
async function untilPainted(heading) {
  const { document, performance, requestAnimationFrame, setTimeout } = globalThis;
  const firstRow = () => document.querySelector("[role=rowgroup] > [role=row]")?.textContent;
  const [before, start] = heading ? [firstRow(), performance.now()] : [undefined, 0];
  if (heading) document.querySelector(`[role=columnheader] [title="${heading}"]`).click();
  while (firstRow() === before) await new Promise(requestAnimationFrame);
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - start;
}

const server = await startServer();
const browser = await chromium.launch(launchOptions());
const results = [];
try {
  for (const draws of [1000, 100_000]) {
    const file = join(server.scratch, `${draws}.csv`);
    writeFileSync(file, frame(draws));
    const [{ snapshot_id: id }] = await server.run("import", file);
    const [opens, byTime, byName] = [[], [], []];
    for (let round = 0; round < ROUNDS; round++) {
      // A new page has an empty cache.
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
      await page.goto(`${server.url}/captures/${id}/explorer`, { waitUntil: "commit" });
      opens.push(await page.evaluate(untilPainted));
      byTime.push(await page.evaluate(untilPainted, "GPU time"));
      byName.push(await page.evaluate(untilPainted, "Draw"));
      await page.close();
    }
    results.push({
      draws,
      first_open_ms: opens[0],
      open_ms: median(opens),
      sort_by_time_ms: median(byTime),
      sort_by_name_ms: median(byName),
    });
  }
} finally {
  await browser.close();
  await server.stop();
}
process.stdout.write(JSON.stringify(results));
