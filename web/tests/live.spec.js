import { writeArchive } from "./support/frames.js";
import { button, expect, expectLoaded, link, region, rows, submit, tab, test } from "./support/test.js";

test("an empty project offers the demo, and its job can be cancelled", async ({ page, open }) => {
  await open("/?panel=jobs");
  await button(page, "Record the demo").click();
  const jobs = page.getByRole("complementary", { name: "Jobs" });
  await expect(jobs.getByRole("progressbar")).toBeVisible();
  await button(jobs, "Cancel").click();
  await expect(jobs.getByText("Cancelled", { exact: true })).toBeVisible();
});

test("a suggestion that comes late does not join what is being typed", async ({ page, open }) => {
  const asked = new Promise((resolve) => page.route("**/api/app/packages?*", resolve));
  await open("/?dialog=capture");
  await button(page, "Connect").click();
  const app = page.getByRole("combobox", { name: "App" });
  await app.focus();
  await (await asked).continue();
  await expect(page.locator("#apps option")).toHaveCount(1);
  await page.keyboard.insertText("vkcube");
  await expect(app).toHaveValue("vkcube");
});

test("connect, launch, capture, then measure a shader edit", async ({ page, open }) => {
  await open("/settings");
  await page.getByLabel("Measure a capture for").selectOption("2");
  await link(page, "Captures").click();
  await button(page, "New project").click();
  await page.getByLabel("Name").fill("Kart");
  await submit(page, "Save");
  await expect(page.getByRole("heading", { name: "Kart" })).toBeVisible();

  await button(page, "New capture").click();
  await button(page, "Connect").click();
  await page.getByRole("combobox", { name: "App" }).fill("demo --scene blended --draws short --size 64x64");
  await button(page, "Launch").click();
  await page.getByRole("textbox", { name: "Name" }).fill("first try");
  await button(page, "Capture").click();
  await expect(region(page, "Frame")).toContainText("first try");

  await link(page, "Explorer").click();
  await rows(page).first().click();
  await tab(page, "Shaders").click();
  const [code, trial] = [page.getByRole("textbox", { name: "Shader code" }), region(page, "Trial")];
  await expect(trial).toBeVisible();
  await code.press("Control+End");
  await page.keyboard.insertText("\nnot_a_shader here;");
  await button(trial, "Measure the edit").click();
  await expect(trial.getByRole("alert")).toContainText(/error/i);
  await button(trial, "Revert").click();
  await button(trial, "Measure the edit").click();
  await expect(trial).toContainText("0.0% of pixels change");
  await trial.getByAltText("After the edit").scrollIntoViewIfNeeded();
  await trial.getByAltText("After the edit").click();
  await expectLoaded(page.getByAltText("Enlarged: after"));
  await page.keyboard.press("Escape");

  await tab(page, "State").click();
  await tab(page, "Shaders").click();
  await expect(trial).toContainText("0.0% of pixels change");
  await expect(trial).not.toContainText("The text has changed");
  await code.press("Enter");
  await expect(trial).toContainText("The text has changed since this was measured");

  await page.getByRole("link", { name: "Live:" }).click();
  await button(page, "End the app and disconnect").click();
  await expect(button(page, "Connect")).toBeVisible();
  await button(page, "Close").click();
  await expect(page.getByRole("button", { name: "Kart" })).toHaveText("Kart1");
});

test("a shader from an earlier run can be edited, and an imported one cannot", async ({
  page,
  open,
  server,
}) => {
  const flags = ["--scene", "blended", "--draws", "short", "--size", "64x64"];
  await server.run(
    "record",
    "--frame",
    "2",
    "--measure-for",
    "0.2",
    "--",
    server.program,
    "demo-app",
    ...flags,
  );
  await server.run("import", writeArchive(server.scratch, "vulkan"));
  const [code, trial] = [page.getByRole("textbox", { name: "Shader code" }), region(page, "Trial")];
  const hint = page.getByText("launch its app under New capture");
  await open("/captures/1/explorer?tab=shaders");
  await rows(page).first().click();
  await expect(code).toContainText("#version");
  await expect(hint).toBeVisible();
  await expect(trial).toHaveCount(0);
  const shaderUrl = page.url();

  async function launch() {
    await button(page, "Connect").click();
    await page.getByRole("combobox", { name: "App" }).fill(`demo ${flags.join(" ")}`);
    await button(page, "Launch").click();
    await expect(button(page, "Capture")).toBeEnabled();
    await page.goto(shaderUrl);
  }
  await open("/settings");
  await page.getByLabel("Measure a capture for").selectOption("2");
  await link(page, "Captures").click();
  await button(page, "New capture").click();
  await launch();
  await expect(trial).toContainText("In the next frame of demo --scene blended");
  await expect(hint).toHaveCount(0);
  await button(trial, "Measure the edit").click();
  await expect(trial).toContainText("0.0% of pixels change");

  await code.press("Control+End");
  await page.keyboard.insertText("// Kept for the next run.");
  await page.getByRole("link", { name: "Live:" }).click();
  await button(page, "End the app and disconnect").click();
  await launch();
  await expect(trial).toBeVisible();
  await code.press("Control+End");
  await expect(code).toContainText("Kept for the next run.");

  await open("/captures/2/explorer?draw=410&tab=shaders");
  await expect(page.getByRole("link", { name: "Live:" })).toBeVisible();
  await expect(code).toContainText("bricks");
  await expect(trial).toHaveCount(0);
});
