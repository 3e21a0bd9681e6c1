/** A draw's tabs, on the `.sdp` archives that support/archive.py writes. */

import { writeArchive } from "./support/frames.js";
import { button, colorsAt, expect, fact, link, region, rows, tab, test } from "./support/test.js";

async function openTab({ page, open, server }, name, api = "vulkan") {
  await server.run("import", writeArchive(server.scratch, api));
  await open("/captures/1/explorer?draw=410");
  await tab(page, name).click();
  return page.getByRole("tabpanel");
}

test("an uploaded archive opens, and a draw says what it lacks", async ({ page, open, server }) => {
  await open("/");
  await page.locator("input[type=file]").setInputFiles(writeArchive(server.scratch, "vulkan"));
  await page.getByRole("heading", { name: "vulkan" }).click();
  await expect(region(page, "Frame")).toContainText("18.5K clk");
  await link(page, "Explorer").click();
  await expect(rows(page)).toContainText(["18K", "500"]);
  await rows(page).last().click();
  const lacks = { Shaders: "No shaders", Textures: "No textures", Mesh: "its pipeline is unknown" };
  for (const [name, text] of Object.entries(lacks)) {
    await tab(page, name).click();
    await expect(page.getByRole("tabpanel")).toContainText(text);
  }
});

test("an archive's SPIR-V reads in every form", async ({ page, open, server }) => {
  const pane = await openTab({ page, open, server }, "Shaders");
  const code = page.getByRole("textbox", { name: "Shader code" });
  await expect(code).toContainText("texture(bricks, place) * texture(shade, place)");
  await expect(fact(pane, "Shader 61")).toContainText("2 texture samples");
  await expect(pane).not.toContainText("To edit");
  await button(pane, "HLSL").click();
  await expect(code).toContainText("bricks.Sample(");
  await button(pane, "SPIR-V").click();
  await expect(code).toContainText("OpEntryPoint Fragment");
  await button(pane, "Vertex").click();
  await expect(code).toContainText("OpEntryPoint Vertex");
  await button(pane, "Driver assembly").click();
  await expect(pane).toContainText("The imported file does not have it");
});

test("an OpenGL ES archive has the driver's assembly, and its counts", async ({ page, open, server }) => {
  const pane = await openTab({ page, open, server }, "Shaders", "gles");
  await expect(pane.getByLabel("Shader code")).toContainText("(rpt2)mul.f r0.x, (r)r0.z, c0.x");
  // The multiplication runs three times.
  await expect(fact(pane, "As compiled")).toContainText("Instruction Count 4 · Registers used 2 ·");
  await button(pane, "GLSL").click();
  await expect(pane).toContainText("only this shader's disassembly");
});

test("an archive's textures have their own texels, or say why not", async ({ page, open, server }) => {
  const pane = await openTab({ page, open, server }, "Textures");
  const images = pane.getByRole("group", { name: "Images" }).getByRole("button");
  await expect(images).toHaveText(["#30 · bricks", "#31 · shade"]);
  await expect(fact(pane, "Size")).toHaveText("64 × 32 · 7 mips");
  await expect(fact(pane, "Captured")).toHaveText("1 of 7 mips");
  await expect(fact(pane, "Binding")).toHaveText("binding 0");
  await expect(pane.getByRole("combobox", { name: "Mip" })).toHaveCount(0);

  const picture = pane.locator(".stage > img");
  const corners = async () =>
    (
      await colorsAt(picture, [
        [0, 0],
        [63, 31],
      ])
    ).map(String);
  expect(await corners()).toEqual(["255,0,0,255", "0,0,255,255"]);
  await button(pane, "A").click();
  await expect(picture).toHaveAttribute("src", /channels=aaa1/);
  expect(await corners()).toEqual(["255,255,255,255", "128,128,128,255"]);

  await images.last().click();
  await expect(pane).toContainText("The archive has no texels for it");
  await expect(fact(pane, "Size")).toHaveText("16 × 16 · 1 mip");
  await expect(fact(pane, "Captured")).toHaveCount(0);
});

test("an archive's mesh is drawn, with what had to be assumed", async ({ page, open, server }) => {
  const pane = await openTab({ page, open, server }, "Mesh");
  await expect(fact(pane, "Vertices")).toHaveText("5");
  await expect(fact(pane, "Faces")).toHaveText("6");
  await expect(fact(pane, "0 · corner")).toHaveText("R32G32B32_SFLOAT");
  await expect(fact(pane, "Topology")).toHaveText("TRIANGLE_LIST · assumed");
  await expect(pane.getByRole("note")).toContainText("may be wrong");

  // Only the canvas's middle, since the buttons over it could differ by themselves.
  const { x, y, width, height } = await pane.locator(".stage > canvas").boundingBox();
  const middle = () =>
    page.screenshot({ clip: { x: x + width / 2, y: y + height / 2, width: 20, height: 20 } });
  const solid = await middle();
  await button(pane, "Wireframe").click();
  await expect.poll(async () => (await middle()).equals(solid)).toBe(false);
});

test("an archive's targets are described, without pictures", async ({ page, open, server }) => {
  const pane = await openTab({ page, open, server }, "Targets");
  const images = pane.getByRole("group", { name: "Images" }).getByRole("button");
  await expect(images).toHaveText(["Color 0", "Depth 1"]);
  await expect(fact(pane, "Format")).toHaveText("R8G8B8A8_UNORM");
  await expect(fact(pane, "Size")).toHaveText("1280 × 720");
  await expect(pane).toContainText("The imported file has no picture of it");
  await images.last().click();
  await expect(fact(pane, "Format")).toHaveText("D32_SFLOAT");
});
