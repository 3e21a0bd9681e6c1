/** Numbers that need a word or a mark beside them. */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { csv, importTable, TIMED, timed } from "./support/frames.js";
import { answerWith, button, expect, fact, link, region, rows, submit, test } from "./support/test.js";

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
