/** What every view shows while it waits and when it fails, and numbers that need a word beside them. */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { csv, TIMED, writePysdpFolder } from "./support/frames.js";
import {
  answerWith,
  button,
  expect,
  expectRefusal,
  fact,
  link,
  region,
  rows,
  submit,
  tab,
  test,
} from "./support/test.js";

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
  ["/captures/1/explorer?finding=99", "data/findings", "No draw matches"],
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
      // All at once, since one answer can take several of them away. A late failure can bring one back.
      await expect(async () => {
        await button(page, "Try again").evaluateAll((all) => all.forEach((it) => it.click()));
        await expect(page.getByText(shown).first()).toBeVisible({ timeout: 5000 });
      }).toPass();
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
  const draw = await server.get("/api/data/draws/20?snapshot_id=1");
  const experiments = [{ kind: "remove", api_ids: [10, 20, 30], saving_ns: 6.5e6 }];
  await answerWith(page, "**/api/data/draws/20?*", { ...draw, experiments });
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

test("a marker's sum on the timeline holds every draw, and the zoom follows the URL", async ({
  page,
  open,
  server,
}) => {
  const inForest = (gpu_ns, at) => ({ ...timed(gpu_ns, at), markers: ["Forest", `Tree ${at}`] });
  const draws = [2e6, -5e5].map(inForest);
  const unmeasured = { ...inForest(null, 2), method: null, reason: "the app ended first" };
  await importTable(server, csv([...draws, unmeasured, timed(1e6, 3)]));
  await open("/captures/1");
  const timeline = page.getByRole("img", { name: "Timeline" });
  for (const key of ["ArrowRight", "ArrowDown"]) await timeline.press(key);
  await expect(page.getByRole("tooltip")).toContainText("ForestIts draws: ≈ 1.50 ms");

  await button(page, "Zoom in").click();
  await expect(page).toHaveURL(/span=1500000/);
  await link(page, "Overview").click();
  await button(page, "Zoom in").click();
  await expect(page).toHaveURL(/span=1500000/);
});

test("a saved question keeps its unit, and says which draws it lacks", async ({ page, open, server }) => {
  await importTable(server, TIMED);
  await open("/captures/1/questions?tool=labels");
  const bars = region(page, "GPU time by category");
  await expect(bars.getByRole("listitem").last()).toHaveText("UI (1 of 2 draws)≈ 30.0 µs");
  await button(bars, "Save as question").click();
  await page.getByLabel("Title").fill("Times");
  await submit(page, "Save");
  await button(page, "Times").click();
  await button(page, "Edit the question").click();
  await page.getByRole("dialog").getByRole("combobox").selectOption("table");
  await submit(page, "Save");
  await expect(rows(page).last().getByRole("cell")).toHaveText(["UI", "≈ 30.0 µs", "1 of 2"]);
});

test("a chart of SQL names its column, which is no id, and is a time only if it is one", async ({
  page,
  open,
  server,
}) => {
  await importTable(server, TIMED);
  const sql = "SELECT category, 61.3 AS gpu_ns_pct, api_id FROM draws WHERE api_id = 10";
  await open(`/captures/1/questions?tool=sql&chart=bar_chart&sql=${encodeURIComponent(sql)}`);
  await expect(region(page, "Result")).toContainText("gpu_ns_pct by category");
  await expect(region(page, "Result").getByRole("listitem")).toHaveText("Scene61.3");
});

test("typed text outlasts another view, a slow save and a failed refresh", async ({
  page,
  open,
  server,
  errors,
}) => {
  await importTable(server, TIMED);
  await open("/captures/1/questions?tool=sql");
  const sql = page.getByRole("textbox", { name: "SQL" });
  await sql.press("ControlOrMeta+a");
  await page.keyboard.insertText("SELECT 'not yet run'");
  await link(page, "Explorer").click();
  await expect(rows(page)).toHaveCount(5);
  await page.goBack();
  await expect(sql).toHaveText("SELECT 'not yet run'");

  await open(`/settings?token=${server.token}`);
  await page.getByLabel("llm_model").fill("first");
  let hold;
  const saving = new Promise((resolve) => (hold = resolve));
  await page.route("**/api/settings", (route) =>
    route.request().method() === "PATCH"
      ? hold(route)
      : route.fulfill({ status: 500, json: { error: "the disk is full" } }),
  );
  await page.getByLabel("llm_model").press("Enter");
  const save = await saving;
  await page.getByLabel("chat_model").fill("second");
  await save.continue();
  await expect(page.getByRole("alert")).toContainText("out of date: the disk is full");
  await expect(button(region(page, "Language models"), "Save")).toBeEnabled();
  await expect(page.getByLabel("chat_model")).toHaveValue("second");
  await expectRefusal(errors, 500);
  await page.unrouteAll({ behavior: "wait" });
  await button(page, "Try again").click();
  await expect(page.getByRole("alert")).toHaveCount(0);

  await open("/captures/1/explorer?draw=20&tab=label");
  await page.getByLabel("Detail").fill("Half a thought");
  for (const name of ["State", "Label"]) await tab(page, name).click();
  await expect(page.getByLabel("Detail")).toHaveValue("Half a thought");
});

test("a frame that is only the sum of its draws is an estimate in a trend and a comparison", async ({
  page,
  open,
  server,
}) => {
  for (const [name, ns] of [
    ["1.0", 2e6],
    ["1.1", 3e6],
  ]) {
    writeFileSync(join(server.scratch, `${name}.csv`), csv([timed(ns, 0)]));
    await server.run("import", `${name}.csv`);
    const [{ snapshot_id: id, project_id: project }] = (await server.get("/api/data/snapshots")).filter(
      (it) => it.name === name,
    );
    const added = await page.request.post(`${server.url}/api/data/projects/${project}/versions`, {
      data: { name },
    });
    const data = { version_id: (await added.json()).data.id };
    await page.request.patch(`${server.url}/api/data/snapshots/${id}`, { data });
  }
  await open("/compare");
  await link(page, "1.1: ≈ 3.00 ms · 1 draw · 1 capture").click();
  await expect(region(page, "Base").locator(".time")).toHaveText("≈ 2.00 ms");
});

test("a comparison takes no missing cost for 0, and marks an estimated change", async ({
  page,
  open,
  server,
}) => {
  const guessed = (ns, vertex_count) => ({ ...timed(ns, 2), method: "estimated", samples: 1, vertex_count });
  const unmeasured = { ...timed(null, 1), method: null, reason: "the app ended first" };
  const sides = {
    base: [timed(1e6, 0), timed(2e6, 1), guessed(1e5, 3)],
    new: [timed(1e6, 0), unmeasured, guessed(3e5, 900)],
  };
  for (const [name, draws] of Object.entries(sides)) {
    writeFileSync(join(server.scratch, `${name}.csv`), csv(draws));
    await server.run("import", `${name}.csv`);
  }
  await open("/compare?base=1&new=2");
  await expect(page.getByRole("button", { name: /^Part 2/ })).toContainText("≈ +");
  await button(page, "Passes").click();
  await expect(fact(region(page, "Cost"), "Left out")).toHaveText("1 draw with no cost on the new side");
  await expect(fact(region(page, "Cost"), "New")).toContainText("≈ 1.30 ms");
  await expect(fact(region(page, "Cost"), "Difference")).toHaveCount(0);
});

test("a uniform is shown exactly", async ({ page, open, server }) => {
  await importTable(server, TIMED);
  const draw = await server.get("/api/data/draws/20?snapshot_id=1");
  const uniforms = [{ size: 8, values: [{ name: "fade", type: "vec2", value: [0.99999, 1234.56] }] }];
  await answerWith(page, "**/api/data/draws/20?*", { ...draw, uniforms });
  await open("/captures/1/explorer?draw=20&tab=state");
  await expect(region(page, "Uniforms")).toContainText("0.99999 1234.56");
});
