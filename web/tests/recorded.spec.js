/** Every view, on a real capture. What was measured varies, so expectations come from the API. */

import { button, expect, expectLoaded, fact, link, region, rows, tab, test } from "./support/test.js";

async function drawNamed(demo, name) {
  const [{ api_id: id }] = await demo.run("query", `SELECT api_id FROM draws WHERE marker = '${name}'`);
  return id;
}

test("the overview shows the frame, and leads to its draws", async ({ page, demo }) => {
  await page.goto(demo.url);
  await page.getByRole("heading", { name: "valley" }).click();
  await expectLoaded(page.getByAltText("Screenshot"));
  const findings = await demo.get("/api/data/findings?snapshot_id=1");
  const listed = region(page, "Findings").getByRole("link");
  await expect(findings.length ? listed.first() : page.getByText("No findings")).toBeVisible();
  await expect(listed.getByRole("heading")).toHaveText(findings.map((it) => it.title));
  await expect(region(page, "Cost by pass")).toContainText("Main pass");

  await expect(region(page, "Cost by shader").getByRole("listitem")).toHaveCount(6);

  await region(page, "Cost by category").getByRole("button", { name: "more" }).click();
  await region(page, "Cost by category").getByText("Terrain", { exact: true }).click();
  await expect(rows(page).first()).toContainText("Terrain");
  await page.goBack();
  await expect(region(page, "Cost by pass")).toBeVisible();
});

test("the budget, the zoom and a turned screenshot survive a reload", async ({ page, demo }) => {
  await page.goto(`${demo.url}/captures/1`);
  await button(page, "120 Hz").click();
  await button(page, "Turn the screenshot").click();
  const width = () => page.getByAltText("Screenshot").evaluate((it) => it.naturalWidth);
  await expect.poll(width).toBe(108);
  const timeline = page.getByRole("img", { name: "Timeline" });
  await timeline.press("w");
  await expect(page).toHaveURL(/span=\d+/);

  await page.reload();
  await expect(page.getByText("8.33 ms budget")).toBeVisible();
  await expect.poll(width).toBe(108);
  await timeline.press("0");
  await expect(page).not.toHaveURL(/span=/);
  await timeline.click({ position: { x: 500, y: 32 } });
  await expect(page).toHaveURL(/explorer\?pass=\d+/);
  await expect(page.getByRole("tablist", { name: "About the pass" })).toBeVisible();
});

test("a draw shows its shaders, textures, mesh, targets and state", async ({ page, demo }) => {
  await page.goto(
    `${demo.url}/captures/1/explorer?draw=${await drawNamed(demo, "Main pass/Terrain chunk 1,0")}`,
  );
  await expect(region(page, "Metrics")).toContainText("Primitives");

  await tab(page, "Shaders").click();
  const code = page.getByRole("textbox", { name: "Shader code" });
  await expect(code).toContainText("#version");
  await button(page, "SPIR-V").click();
  await expect(code).toContainText("OpCapability");
  await button(page, "HLSL").click();
  await expect(code).toContainText("register(");

  await tab(page, "Textures").click();
  const picture = page.locator(".stage > img");
  await expectLoaded(picture);
  await button(page, "A").click();
  await expect(picture).toHaveAttribute("src", /channels=aaa1/);
  await expectLoaded(picture);

  await tab(page, "Mesh").click();
  const mesh = page.locator(".stage > canvas");
  const solid = await mesh.screenshot();
  await button(page, "Wireframe").click();
  await expect.poll(async () => (await mesh.screenshot()).equals(solid)).toBe(false);

  await tab(page, "Targets").click();
  await expect(page.getByRole("tabpanel")).toContainText("192 × 108");
  await tab(page, "State").click();
  await expect(region(page, "Fixed-function state")).toContainText("Viewport");
});

test("a mip is chosen, and the URL keeps it", async ({ page, demo }) => {
  const id = await drawNamed(demo, "Main pass/Terrain chunk 1,0");
  const { textures } = await demo.get(`/api/data/draws/${id}?snapshot_id=1`);
  const image = textures.findIndex((it) => it.levels > 2);
  const [width, height] = [textures[image].width / 4, textures[image].height / 4];
  await page.goto(`${demo.url}/captures/1/explorer?draw=${id}&tab=textures&image=${image}`);
  const mip = page.getByRole("combobox", { name: "Mip" });
  const size = () => page.locator(".stage > img").evaluate((it) => [it.naturalWidth, it.naturalHeight]);
  await expect(mip.getByRole("option")).toHaveCount(textures[image].levels);
  await expect.poll(size).toEqual([4 * width, 4 * height]);
  await mip.selectOption({ label: `Mip 2: ${width} × ${height}` });
  await expect.poll(size).toEqual([width, height]);
  await page.reload();
  await expect(mip).toHaveValue("2");
  await expect.poll(size).toEqual([width, height]);
});

test("driver assembly is shown for the stages that have it", async ({ page, demo }) => {
  const id = await drawNamed(demo, "Main pass/Terrain chunk 1,0");
  await page.goto(`${demo.url}/captures/1/explorer?draw=${id}&tab=shaders`);
  await button(page, "Driver assembly").click();
  const pane = page.getByRole("tabpanel");
  await expect(pane).toContainText("The driver did not give out");

  // Lavapipe gives none, so two replies stand in for a driver that does.
  await page.route(`**/api/data/draws/${id}?*`, async (route) => {
    const json = await (await route.fetch()).json();
    const statistics = [{ name: "Registers used", value: 12 }];
    json.data.pipeline.executables = [{ name: "FS", stages: ["fragment"], statistics }];
    json.data.has_driver_code = true;
    await route.fulfill({ json });
  });
  const data = [
    { name: "FS: NIR", text: "ssa_1 = fmul ssa_0, ssa_0" },
    { name: "FS: IR3", text: "mul.f r0.x, r0.z, c0.x" },
  ];
  await page.route("**/code?*form=driver&stage=fragment", (route) =>
    route.fulfill({ json: { ok: true, data } }),
  );
  await page.reload();
  await expect(pane.locator(".cm-line")).toHaveText([
    "; FS: NIR",
    data[0].text,
    "",
    "; FS: IR3",
    data[1].text,
  ]);
  await expect(fact(pane, "As compiled")).toHaveText("Registers used 12");
  await button(page, "Vertex").click();
  await expect(pane).toContainText("No driver assembly");
});

test("the costliest draw shows its pixels and overdraw", async ({ page, demo }) => {
  await page.goto(`${demo.url}/captures/1/explorer?tab=pixels`);
  await rows(page).first().click();
  for (const name of ["Covered pixels", "Its overdraw", "Pass overdraw"]) {
    await button(page, name).click();
    await expectLoaded(page.getByAltText(name));
  }
});

test("a draw leads to its pass, whose row has the pass's own time", async ({ page, demo }) => {
  await page.goto(
    `${demo.url}/captures/1/explorer?group=pass&groups=closed&draw=${await drawNamed(demo, "Main pass/Terrain chunk 1,0")}`,
  );
  const pane = region(page, "Selected draw");
  await button(pane, "Main pass").click();
  await expect(region(pane, "Attachments")).toContainText("Scene depth");
  await expect(rows(page).locator(".time")).toHaveText(await pane.locator(".figure .time").innerText());
  await button(pane, "Enlarge: Fragments in each pixel").click();
  await expectLoaded(page.getByAltText("Pass overdraw"));
});

test("state calls open under their draw", async ({ page, demo }) => {
  await page.goto(`${demo.url}/captures/1/explorer?sort=id`);
  const table = page.getByRole("treegrid");
  await table.press("ArrowDown");
  await table.press("ArrowRight");
  const [{ api_id: id }] = await demo.run("query", "SELECT api_id FROM draws WHERE draw_index = 0");
  const { state_calls: calls } = await demo.get(`/api/data/draws/${id}?snapshot_id=1`);
  await expect(rows(page).nth(calls.length)).toContainText(calls.at(-1).name);
  await expect(rows(page).nth(1).getByRole("gridcell")).toHaveCSS("border-top-width", "0px");
  await page.reload();
  await expect(rows(page).nth(calls.length)).toContainText(calls.at(-1).name);
});

test("questions and the report run on it", async ({ page, demo }) => {
  await page.goto(`${demo.url}/captures/1/questions`);
  await expect(region(page, "What drives cost")).toContainText(/r = |Too few measured draws/);
  await button(page, "By label").click();
  await expect(region(page, "GPU time by category")).toContainText("Terrain");
  await expect(page.getByRole("img", { name: "Pie chart" })).toBeVisible();

  await link(page, "Results").click();
  await button(page, "Write the report").click();
  await expect(page.frameLocator("iframe").locator("body")).toContainText("valley");
  await expect(page).toHaveURL(/file=snapshot-1.html/);
  await page.getByRole("button", { name: "snapshot-1.md" }).click();
  await expect(page.getByRole("article")).toContainText("Main pass");
});
