/** Every view, on imported frames whose values are known. */

import { Buffer } from "node:buffer";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { csv, HOSTILE, importTable, TIMED, writePysdpFolder } from "./support/frames.js";
import {
  answerWith,
  button,
  colorsAt,
  expect,
  expectRefusal,
  link,
  region,
  rows,
  submit,
  tab,
  test,
} from "./support/test.js";

const [RULER_PX, LANE_PX] = [22, 24];

const ids = (page) => rows(page).locator("[role=gridcell]:first-child");

const importTimed = (server) => importTable(server, TIMED);

test("a dropped file is imported, renamed, found and deleted", async ({ page, open }) => {
  await open("/");
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new globalThis.DataTransfer();
    transfer.items.add(new globalThis.File([text], "timed.csv"));
    return transfer;
  }, TIMED);
  await page.getByText("No captures yet").dispatchEvent("drop", { dataTransfer });
  await expect(page.getByText("5 draws")).toBeVisible();

  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("hello") });
  await expect(page.getByRole("alert")).toContainText("notes.txt");

  await button(page, "Rename or move").click();
  await page.getByRole("textbox", { name: "Name" }).fill(HOSTILE);
  await submit(page, "Save");
  await expect(page.getByRole("heading", { name: HOSTILE })).toBeVisible();
  await page.getByRole("searchbox").fill("nothing like it");
  await expect(page.getByText("No capture matches")).toBeVisible();
  await page.getByRole("searchbox").fill("ONERROR");

  await button(page, "Delete").click();
  await submit(page, "Delete");
  await expect(button(page, "Record the demo")).toBeVisible();
});

test("draws sort, filter and group, and the URL keeps all of it", async ({ page, open, server }) => {
  await importTimed(server);
  await open("/captures/1/explorer");
  await expect(ids(page)).toHaveText(["30", "10", "20", "40", "50"]);
  await expect(rows(page).locator("[role=gridcell]:nth-child(3)")).toHaveText([
    "4.00 ms",
    "2.00 ms",
    "500 µs",
    "≈ 30.0 µs",
    "—",
  ]);
  await expect(rows(page).first()).toContainText(HOSTILE);
  await expect(rows(page).last().getByTitle("the app ended first")).toBeVisible();

  await button(page, "GPU time").click();
  await expect(ids(page)).toHaveText(["40", "20", "10", "30", "50"]);
  await page.getByRole("combobox", { name: "Timing" }).selectOption("measured");
  await page.getByRole("searchbox").fill("forest");
  await expect(ids(page)).toHaveText(["20", "30"]);
  await page.reload();
  await expect(ids(page)).toHaveText(["20", "30"]);
  await page.goBack();
  await expect(ids(page)).toHaveCount(5);

  await page.getByRole("combobox", { name: "Grouping" }).selectOption("pass");
  const forest = rows(page).filter({ hasText: "Forest" });
  await expect(forest).toContainText("4.50 ms");
  await forest.click();
  await expect(rows(page).filter({ hasText: "Elm" })).toHaveCount(0);
  await page.reload();
  await expect(forest).toHaveAttribute("aria-expanded", "false");

  await button(page, "Close all groups").click();
  await expect(rows(page)).toHaveCount(2);
  await rows(page).filter({ hasText: "Hud" }).click();
  await page.reload();
  await expect(ids(page)).toHaveText(["", "40", "50", ""]);
});

test("names sort as people read them, and equal ones stay in order", async ({ page, open, server }) => {
  const names = ["tree 10", "Tree 9", "Bloom 1/8", "Élan", "tree 10", "Zebra", "Fern"];
  const file = join(server.scratch, "names.csv");
  const draw = (name, at) => ({
    api_id: at + 1,
    pass_id: 0,
    markers: ["World", name],
    gpu_ns: 1000,
    method: "timestamp",
  });
  writeFileSync(file, csv(names.map(draw)));
  await server.run("import", file);
  await open("/captures/1/explorer?sort=name");
  await expect(ids(page)).toHaveText(["3", "4", "7", "2", "1", "5", "6"]);
  await expect(rows(page).first()).toContainText("Bloom 1/8");
  await button(page, "Draw").click();
  await expect(ids(page)).toHaveText(["6", "1", "5", "2", "7", "4", "3"]);
});

test("the keyboard alone goes from the timeline to a draw's tabs", async ({ page, open, server }) => {
  await importTimed(server);
  await open("/captures/1");
  await page.getByRole("img", { name: "Timeline" }).focus();
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("ArrowRight");
  await expect(page.getByRole("tooltip")).toContainText("3 draws");
  await press("ArrowDown", "ArrowDown", "ArrowLeft");
  await expect(page.getByRole("tooltip")).toContainText("ID 10");
  await press("ArrowRight", "ArrowRight");
  await expect(page.getByRole("tooltip")).toContainText("ID 30");
  await press("Enter");
  await expect(page.getByRole("treegrid")).toBeFocused();
  await press("ArrowDown");
  await expect(region(page, "Selected draw")).toContainText("ID 10");
  await press("]", "]", "[");
  await expect(tab(page, "Pixels")).toHaveAttribute("aria-selected", "true");
  await press("/", "e", "l", "m", "ArrowDown", "ArrowDown");
  await expect(region(page, "Selected draw")).toContainText("ID 20");
});

test("the timeline paints every draw's stretch, however many share a pixel", async ({
  page,
  open,
  server,
}) => {
  const draws = (amount, category, gpu_ns) => Array(amount).fill({ category, gpu_ns });
  const thirds = [...draws(3000, "Scene", 1e3), ...draws(1, "VFX", 3e6), ...draws(3000, "Terrain", 1e3)];
  const file = join(server.scratch, "many.csv");
  const row = (it, at) => ({ api_id: at + 1, pass_id: 0, markers: [], method: "timestamp", ...it });
  writeFileSync(file, csv(thirds.map(row)));
  await server.run("import", file);
  await open("/captures/1");
  const timeline = page.getByRole("img", { name: "Timeline" });
  /** The strongest of red, green and blue along the draws' lane, as runs of pixels. */
  async function runs() {
    const width = await timeline.evaluate((it) => it.width);
    const y = RULER_PX + LANE_PX + 3;
    const colors = await colorsAt(
      timeline,
      Array.from({ length: width }, (_, x) => [x, y]),
    );
    const hues = colors.map(([r, g, b, a]) => (a ? "rgb"[[r, g, b].indexOf(Math.max(r, g, b))] : " "));
    return hues
      .join("")
      .match(/(.)\1{9,}/g)
      ?.map((run) => [run[0], Math.round((100 * run.length) / width)]);
  }
  await expect.poll(runs).toEqual([
    ["b", 33],
    ["r", 33],
    ["g", 33],
  ]);
});

test("a narrow interval's ends are told apart", async ({ page, open, server }) => {
  const file = join(server.scratch, "narrow.csv");
  const time = { gpu_ns: 2e6, gpu_ns_low: 1.998e6, gpu_ns_high: 2.003e6, samples: 9, method: "ablation" };
  writeFileSync(file, csv([{ api_id: 1, pass_id: 0, markers: [], ...time }]));
  await server.run("import", file);
  await open("/captures/1/explorer?draw=1");
  await expect(region(page, "Time")).toContainText("1.998 to 2.003 ms");
});

test("the keyboard alone selects a draw and corrects its label", async ({ page, open, server }) => {
  await importTimed(server);
  await open("/captures/1/explorer?columns=label");
  const pane = region(page, "Selected draw");
  await page.getByRole("treegrid").press("End");
  await expect(region(pane, "Time")).toContainText("The app ended first");
  await page.keyboard.press("Home");
  await expect(pane.getByRole("heading", { level: 1 })).toHaveText(HOSTILE);
  await page.keyboard.press("ArrowDown");
  await expect(region(pane, "Time")).toContainText("1.80 to 2.20 ms · 9 samples");

  await tab(page, "Summary").press("ArrowLeft");
  await pane.getByRole("combobox", { name: "Category" }).fill("Foliage");
  await page.keyboard.press("Enter");
  await expect(rows(page).nth(1)).toContainText("Foliage");
  expect(await server.run("query", "SELECT category FROM draws WHERE api_id = 10")).toEqual([
    { category: "Foliage" },
  ]);
  await expect(button(pane, "Remove the correction")).toBeEnabled();
  await button(pane, "Remove the correction").press("Enter");
  await expect(rows(page).nth(1)).not.toContainText("Foliage");
  await page.keyboard.press("/");
  await expect(page.getByRole("searchbox")).toBeFocused();
});

test("a frame with only counters appears by itself, and says what it lacks", async ({
  page,
  open,
  server,
}) => {
  await open("/");
  await expect(page.getByText("No captures yet")).toBeVisible();
  await server.run("import", writePysdpFolder(server.scratch));
  await page.getByText("12 draws").click();
  await expect(region(page, "Frame")).toContainText("78K clk");
  await expect(region(page, "Frame")).toContainText("No frame time");
  await expect(page.getByRole("img", { name: "Timeline" })).toBeVisible();

  await link(page, "Explorer").click();
  await page.getByRole("tab", { name: "Metrics" }).click();
  await rows(page).first().click();
  // 1,200 fragments against a median of 650.
  await expect(
    region(page, "Metrics").getByRole("listitem").filter({ hasText: "Fragments Shaded" }),
  ).toContainText("1.85×");
  const lacks = {
    Pixels: "Not captured",
    Shaders: "No shaders",
    Textures: "No textures",
    Mesh: "No mesh",
    Targets: "No render targets",
    State: "does not hold it",
  };
  for (const [name, text] of Object.entries(lacks)) {
    await tab(page, name).click();
    await expect(page.getByRole("tabpanel")).toContainText(text);
  }

  await link(page, "Questions").click();
  await expect(region(page, "What drives cost").getByRole("listitem").first()).toHaveText(
    "Fragments Shaded1.0012 draws",
  );
  await expect(page.getByRole("img", { name: "Clocks against Fragments Shaded, 12 draws" })).toBeVisible();
});

test("a change made before the events connect is not missed", async ({ page, open, server }) => {
  const connecting = new Promise((resolve) => page.route("**/api/events", resolve));
  await open("/");
  await expect(page.getByText("No captures yet")).toBeVisible();
  const body = { method: "POST", data: TIMED };
  await page.request.fetch(`${server.url}/api/files/upload?name=timed.csv`, body);
  await expect.poll(async () => (await server.get("/api/jobs"))[0].status).toBe("Completed");
  await (await connecting).continue();
  await expect(page.getByText("5 draws")).toBeVisible();
});

test("the guilty draw is two clicks from home", async ({ page, open, server }) => {
  // Idle shaders beside tiny triangles are what makes a finding.
  const idle = { shaders_busy_pct: 20, time_shading_vertices_pct: 80 };
  await server.run("import", writePysdpFolder(server.scratch, idle));
  const [finding] = await server.get("/api/data/findings?snapshot_id=1");
  await open("/");
  await page.getByText("12 draws").click();
  await region(page, "Findings").getByRole("link").first().click();
  await expect(region(page, "Selected draw")).toContainText(`ID ${finding.api_id} ·`);
  await expect(region(page, "Finding").first()).toContainText(finding.advice);
});

test("a group's saving is not shown as one draw's", async ({ page, open, server }) => {
  const idle = { shaders_busy_pct: 20, time_shading_vertices_pct: 80 };
  await server.run("import", writePysdpFolder(server.scratch, idle));
  const [{ api_id: id }] = await server.get("/api/data/findings?snapshot_id=1");
  const draw = await server.get(`/api/data/draws/${id}?snapshot_id=1`);
  for (const ids of [[id], [id, id + 1]]) {
    Object.assign(draw.findings[0], { api_ids: ids, subject: "These trees" });
    await answerWith(page, `**/api/data/draws/${id}?*`, draw);
    await open(`/captures/1/explorer?draw=${id}`);
    const finding = region(page, "Finding").first();
    await expect(finding).toBeVisible();
    await expect(finding.getByText("Taken together: These trees")).toHaveCount(ids.length - 1);
  }
});

test("the costliest draws are on the overview, findings or not", async ({ page, open, server }) => {
  await importTimed(server);
  await open("/captures/1");
  const listed = region(page, "Costliest draws").getByRole("listitem");
  await expect(listed.locator(".time")).toHaveText(["4.00 ms", "2.00 ms", "500 µs", "≈ 30.0 µs"]);
  await listed.nth(2).click();
  await expect(region(page, "Selected draw")).toContainText("ID 20");
});

test("SQL is run, refused, saved and put on a dashboard", async ({ page, open, server, errors }) => {
  await importTimed(server);
  await open("/captures/1/questions?tool=sql");
  const [sql, result] = [page.getByRole("textbox", { name: "SQL" }), region(page, "Result")];
  await sql.press("Control+Enter");
  await expect(result.getByRole("row").nth(1).getByRole("cell")).toHaveText([HOSTILE, "1", "4,000,000"]);
  await button(result, "Pie").click();
  await button(result, "Save as question").click();
  await page.getByLabel("Title").fill(HOSTILE);
  await submit(page, "Save");

  await sql.press("ControlOrMeta+a");
  await page.keyboard.insertText("DELETE FROM draw_calls");
  await button(page, "Run").click();
  await expect(result.getByRole("alert")).toContainText("only read");
  await expectRefusal(errors, 400);

  await button(page, "New dashboard").click();
  await page.getByLabel("Title").fill("Daily");
  await page.getByRole("checkbox", { name: HOSTILE }).check();
  await submit(page, "Save");
  await expect(page.getByRole("heading", { name: "Daily" })).toBeVisible();
  await page.reload();
  await expect(region(page, HOSTILE).getByRole("listitem").first()).toHaveText(`${HOSTILE}4.00 ms61.3%`);

  await button(page, "Costliest draws").click();
  await expect(page.getByRole("row").filter({ has: link(page, "40") })).toContainText("≈ 30.0 µs");

  await link(page, "Logs").click();
  await button(page, "Warning").click();
  await expect(page.getByRole("table")).toContainText("only read");
  await button(page, "Error").click();
  await expect(page.getByText(/No message matches/)).toBeVisible();
});

test("a file's markup stays text, and cannot run or load anything", async ({
  page,
  open,
  server,
  errors,
}) => {
  await importTimed(server);
  const reports = join(server.projectDir, "reports");
  mkdirSync(reports, { recursive: true });
  writeFileSync(
    join(reports, "a.md"),
    `# Title\n\n${HOSTILE}\n\n[go](javascript:console.error(1)) ![seen](/nothing.png)`,
  );
  writeFileSync(join(reports, "b.html"), "<p>before</p><script>document.body.textContent = 'ran'</script>");

  const reply = await open("/captures/1/results?file=a.md");
  expect(reply.headers()["content-security-policy"]).toContain("default-src 'none'; script-src 'self';");
  const article = page.getByRole("article");
  await expect(article).toContainText(HOSTILE);
  await expect(article.getByRole("heading")).toHaveText("Title");
  await expect(article.locator("a, img, script")).toHaveCount(0);

  await page.getByRole("button", { name: "b.html" }).click();
  await expect(page.frameLocator("iframe").locator("p")).toHaveText("before");
  await expect.poll(() => errors).toContainEqual(expect.stringContaining("Blocked script execution"));
  errors.splice(0, Infinity, ...errors.filter((error) => !error.includes("Blocked script execution")));
});

test("wrong addresses say so, and the theme is kept", async ({ page, open, server, errors }) => {
  await importTimed(server);
  await open("/captures/9");
  await expect(page.getByText("This project has no capture 9")).toBeVisible();
  // Its draws and passes were asked for ahead of time.
  await expectRefusal(errors, 404, 2);
  await open("/captures/1/explorer?draw=11&sort=nonsense&tab=nonsense");
  await expect(page.getByRole("alert")).toContainText("the nearest is 10");
  await expectRefusal(errors, 404);

  await open("/captures/1/explorer?finding=99");
  await expect(page.getByText("No draw matches")).toBeVisible();

  await link(page, "Settings").click();
  await expect(region(page, "About")).toContainText(server.projectDir);
  await button(page, "Dark").click();
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(16, 18, 21)");
});

test("settings are saved only with the token, and a key is never shown", async ({
  page,
  open,
  server,
  errors,
}) => {
  const file = join(server.scratch, "config/drawscope/drawscope.toml");
  await open("/settings");
  await expect(region(page, "About")).toContainText(file);
  await expect(page.getByLabel("llm_model")).toBeDisabled();
  const refusal = await page.request.patch(`${server.url}/api/settings`, { data: { llm_model: "m" } });
  expect(refusal.status()).toBe(403);

  await open(`/settings?token=${server.token}`);
  const models = region(page, "Language models");
  await page.getByLabel("llm_key").fill("sk-private");
  await page.getByLabel("llm_endpoint").fill("localhost");
  await page.keyboard.press("Enter");
  await expect(models.getByRole("alert")).toContainText("llm_endpoint must be an address");
  await expectRefusal(errors, 400);
  await page.getByLabel("llm_endpoint").fill("");
  await button(models, "Save").click();
  await expect(models.getByRole("status")).toHaveText("Saved");
  expect(readFileSync(file, "utf8")).toBe('llm_key = "sk-private"\n');
  expect(JSON.stringify(await server.get("/api/settings"))).not.toContain("sk-private");
  await button(models, "Remove llm_key").click();
  await button(models, "Save").click();
  await expect.poll(() => readFileSync(file, "utf8")).toBe("");

  await page.getByLabel("log_level").selectOption("debug");
  await page.getByLabel("sdp_dir").fill("inbox");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Start the server again for sdp_dir")).toBeVisible();
  await open("/logs?level=debug");
  await expect(page.getByRole("table")).toContainText("GET /api/logs");
});
