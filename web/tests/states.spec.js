/** What every view shows while it waits and when it fails, and numbers that need a word beside them. */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { csv, TIMED, writePysdpFolder } from "./support/frames.js";
import { button, expect, link, region, rows, test } from "./support/test.js";

async function importTable(server, text) {
  writeFileSync(join(server.scratch, "frame.csv"), text);
  await server.run("import", "frame.csv");
}

const timed = (gpu_ns, at) => ({
  api_id: at + 1,
  pass_id: 0,
  markers: [`Part ${at}`],
  gpu_ns,
  method: "ablation",
});

/** Each view, a request that it cannot do without, and what it shows of that. */
const VIEWS = [
  ["/", "data/snapshots", "5 draws"],
  ["/captures/1", "data/draw_columns", "Elm"],
  ["/captures/1/explorer", "data/passes", "Elm"],
  ["/captures/1/explorer?draw=20", "data/draws/20", "450 to 550 µs"],
  ["/captures/1/explorer?pass=0", "data/passes/0", "Sum of its draws"],
  ["/captures/1/questions", "data/models/metric_correlation/run", "Too few measured draws"],
  ["/captures/1/questions?tool=labels", "data/metric_columns", "Shares of the total"],
  ["/captures/1/telemetry", "data/telemetry", "no telemetry"],
  ["/captures/1/results", "files/results", "No report yet"],
  ["/?panel=jobs", "jobs", "No jobs"],
  ["/logs", "logs", "serving"],
  ["/settings", "settings", "llm_model"],
];

test("every view waits, names a failure, and recovers", async ({ page, open, server, errors }) => {
  await importTable(server, TIMED);
  for (const [path, request, shown] of VIEWS) {
    await test.step(path, async () => {
      let release;
      const held = new Promise((resolve) => (release = resolve));
      await page.route(
        (url) => url.pathname === `/api/${request}`,
        (route) => held.then(() => route.fulfill({ status: 500, json: { error: "the disk is full" } })),
      );
      await open(path);
      await expect(page.getByRole("status", { name: "Loading" }).first()).toBeVisible();
      release();
      const alert = page.getByRole("alert").first();
      await expect(alert).toContainText("the disk is full");
      await page.unrouteAll({ behavior: "wait" });
      // All at once, since one answer can take several of them away.
      await button(page, "Try again").evaluateAll((all) => all.forEach((it) => it.click()));
      await expect(page.getByText(shown).first()).toBeVisible();
    });
  }
  errors.splice(0, Infinity, ...errors.filter((error) => !error.includes("status of 500")));
});

test("pictures show that they load, and leaving gives them up", async ({ page, demo }) => {
  await page.route("**/api/images/**", () => {});
  await page.goto(`${demo.url}/captures/1`);
  await expect(region(page, "Frame").getByLabel("Loading the picture")).toBeVisible();
  const abandoned = page.waitForEvent("requestfailed", (it) => it.url().includes("/images/thumbnail"));
  await link(page, "Explorer").click();
  await abandoned;

  await rows(page).first().click();
  await page.getByRole("tab", { name: "Pixels" }).click();
  await expect(page.locator(".stage").getByRole("status", { name: "Loading" })).toBeVisible();
  await expect(page.getByTitle("Actual size")).toBeHidden();
});

test("the overview says when most experiments did not run", async ({ page, open, server }) => {
  await importTable(server, TIMED);
  // How many fit in a recording's time depends on the machine.
  const data = [
    { reason: "the time ran out", count: 7 },
    { reason: null, count: 3 },
    { reason: "the shader samples no texture", count: 2 },
  ];
  await page.route("**/api/data/query", (route) =>
    route.request().postData().includes("FROM experiments")
      ? route.fulfill({ json: { data } })
      : route.continue(),
  );
  await open("/captures/1");
  await expect(region(page, "Findings").getByRole("note")).toContainText(
    "9 of 12 experiments did not run, mostly because the time ran out.",
  );
});

test("a tiny, a negative and a lone time cannot be misread", async ({ page, open, server }) => {
  const times = [8.42, -8240, 20, 0, 2, 5e5, -3, -5e6, 500_001];
  const draws = times
    .map(timed)
    .map((it) => ({ ...it, samples: 1, category: it.gpu_ns < 0 ? "Terrain" : "Scene" }));
  await importTable(server, csv(draws));
  await open("/captures/1/explorer?draw=2");
  await expect(rows(page).locator("[role=gridcell]:first-child")).toHaveText([..."963154728"]);
  await expect(rows(page).locator(".time")).toHaveText(
    ["500", "500", "0.02", "0.01", "<0.01", "0.00", "0.00", "−8.24"]
      .map((it) => `${it} µs`)
      .concat("−5.00 ms"),
  );
  await expect(region(page, "Time")).toContainText("Unknown: only 1 sample");
  await expect(region(page, "Time").getByRole("note")).toContainText("the pass is slower without it");

  await open("/captures/1/questions?tool=labels");
  await expect(region(page, "Shares of the total")).toContainText("Left out: 1 below zero");
});

test("a group's saving is not passed off as one draw's", async ({ page, open, server }) => {
  await importTable(server, TIMED);
  await page.route("**/api/data/draws/20?*", async (route) => {
    const json = await (await route.fetch()).json();
    json.data.experiments = [{ kind: "remove", api_ids: [10, 20, 30], saving_ns: 6.5e6 }];
    await route.fulfill({ json });
  });
  await open("/captures/1/explorer?draw=20");
  await expect(region(page, "Experiments").locator(".badge")).toHaveText("Group of 3 draws");
});

test("the keyboard alone opens a point of the scatter plot", async ({ page, open, server }) => {
  await server.run("import", writePysdpFolder(server.scratch));
  await open("/captures/1/questions");
  const plot = page.getByRole("img", { name: "Clocks against" });
  await plot.press("ArrowUp");
  await expect(page.getByRole("tooltip")).toContainText("12K clk");
  await plot.press("ArrowLeft");
  await plot.press("Enter");
  await expect(page).toHaveURL(/explorer\?draw=11$/);
});

test("beside the chat at 1280 pixels, the times and every tab stay in sight", async ({
  page,
  open,
  server,
}) => {
  await importTable(server, TIMED);
  await open("/captures/1/explorer?draw=20");
  await button(page, "Chat").click();
  await expect(page.getByRole("complementary", { name: "Chat" })).toBeVisible();
  await expect(button(page, "Of frame")).toBeInViewport({ ratio: 1 });
  const tabs = page.getByRole("tablist", { name: "About the draw" });
  expect(await tabs.evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
});

test("a marker on the timeline leads to its draws, and an import has a report", async ({
  page,
  open,
  server,
}) => {
  await importTable(server, TIMED);
  await open("/captures/1");
  const timeline = page.getByRole("img", { name: "Timeline" });
  for (const key of ["ArrowRight", "ArrowDown"]) await timeline.press(key);
  await expect(page.getByRole("tooltip")).toContainText("ForestIts draws: 4.50 ms");
  await timeline.press("Enter");
  await expect(page.getByText("2 of 5 draws")).toBeVisible();

  await link(page, "Results").click();
  await button(page, "Write the report").click();
  await expect(page.frameLocator("iframe").locator("body")).toContainText("3.60 – 4.40 ms");
});
