/** What every view shows while it waits and when it fails, and what stays within reach. */

import { importTable, TIMED, writePysdpFolder } from "./support/frames.js";
import { button, expect, expectRefusal, link, region, rows, tab, test } from "./support/test.js";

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
