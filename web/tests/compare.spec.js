/** Two real builds of the demo, compared. Their times vary, so only their work is asserted. */

import { answerWith, button, expect, expectLoaded, link, region, test } from "./support/test.js";

const record = (server, version, ...flags) =>
  server.run(
    ...["record", "--frame", "2", "--measure-for", "0.2", "--name", `build ${version}`, "--version", version],
    ...["--", server.program, "demo-app", "--scene", "blended", "--size", "192x128", ...flags],
  );

test("a trend leads to a comparison, and that to the edit and to both draws", async ({
  page,
  server,
  open,
}) => {
  await record(server, "1.0");
  await record(server, "1.1", "--regress", "shader");
  await open("/");
  await link(page, "Compare").click();
  await expect(page.getByText("Choose two builds")).toBeVisible();
  await region(page, "Trend")
    .getByRole("link", { name: /^1\.1: / })
    .click();
  await expect(page.getByRole("combobox", { name: "Base" })).toHaveValue("1");
  await expectLoaded(page.getByAltText("Base screenshot"));
  await expectLoaded(page.getByAltText("New screenshot"));

  const changes = region(page, "What got slower and faster");
  await expect(changes).toContainText("40 draws paired · 1 changed");
  await changes.getByRole("button", { name: /^Heavy 5/ }).click();
  const edit = page.getByLabel("The edit to the fragment shader");
  await expect(edit.locator(".added").first()).toContainText("grain");

  const [{ api_id: id }] = await server.run(
    "query",
    "SELECT api_id FROM draws WHERE marker LIKE '%Heavy 5' AND snapshot_id = 2",
  );
  await link(page, `Open draw ${id} in new`).click();
  await expect(page).toHaveURL(`${server.url}/captures/2/explorer?draw=${id}`);
  await page.goBack();
  await button(page, "Swap the sides").click();
  await changes.getByRole("button", { name: /^Heavy 5/ }).click();
  await expect(edit.locator(".removed").first()).toContainText("grain");

  // Drift cannot be ordered from a real machine, so the reply's times are set here.
  const real = await server.get("/api/data/diff?base=2&new=1");
  async function reloadWith(frame, drift) {
    await answerWith(page, "**/api/data/diff?*", { ...real, drift, frame: { ...real.frame, ...frame } });
    await page.reload();
  }
  await reloadWith({ base: 200e6, new: 100e6, delta: -40e6, share: -0.2 }, -0.375);
  const total = region(page, "The frame's change");
  await expect(total.locator("strong")).toHaveText(/^.50(\.0)?%$/);
  await expect(total).toContainText(/own change is:.20(\.0)?%/);

  const noise = { base: 1e6, verdict: "within_noise" };
  for (const [frame, drift, headline, verdict] of [
    [{ new: 1.01e6, delta: 1e4, share: 0.01 }, 0, "+1.0%", "Within noise"],
    [{ new: 3e6, delta: 2e6, share: 2 }, 0, "+200.0%", "Cannot tell"],
    [{ new: 4e6, delta: 0, share: 0 }, 3, "+300.0%", "Cannot tell"],
  ]) {
    await reloadWith({ ...noise, ...frame }, drift);
    await expect(total.locator("strong")).toHaveText(headline);
    await expect(total.locator(".badge")).toHaveText(verdict);
  }
});
