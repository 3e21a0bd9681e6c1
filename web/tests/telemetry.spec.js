/** Live charts, and a throttled capture, on a folder that stands in for a hot phone's /sys. */

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { startServer } from "./support/server.js";
import { test as base, expect, link, region } from "./support/test.js";

const CLOCK = "kgsl/kgsl-3d0/gpuclk";
const FILES = {
  [CLOCK]: 710e6,
  "thermal/thermal_zone0/type": "cpu-0",
  "thermal/thermal_zone0/temp": 88_500,
  "thermal/cooling_device0/type": "cpufreq-cpu0",
  "thermal/cooling_device0/max_state": 10,
  "thermal/cooling_device0/cur_state": 4,
};

const test = base.extend({
  hot: async ({ page }, use) => {
    const root = mkdtempSync(join(tmpdir(), "drawscope-sys-"));
    const write = (name, value) => {
      const path = join(root, "sys/class", name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, `${value}\n`);
    };
    for (const [name, value] of Object.entries(FILES)) write(name, value);
    const server = await startServer({ DRAWSCOPE_SYSTEM_ROOT: root });
    await use({ ...server, write });
    await page.close();
    await server.stop();
    rmSync(root, { recursive: true });
  },
});

test("the monitor follows the machine, and says what it cannot read", async ({ page, hot }) => {
  await page.goto(hot.url);
  await link(page, "Monitor").click();
  const clock = region(page, "GPU clock");
  await expect(clock).toContainText("710 MHz");
  await expect(page.getByRole("note")).toContainText("cpufreq-cpu0 reached 40%");
  await expect(region(page, "What could not be read")).toContainText("there is no /proc/stat");
  hot.write(CLOCK, 257e6);
  await expect(clock).toContainText("257 MHz");
  hot.write(CLOCK, "off");
  await expect(clock).toContainText("no value");

  await expect(region(page, "Zone cpu-0")).toHaveCount(0);
  await page.getByRole("button", { name: "Every core and zone" }).click();
  await expect(region(page, "Zone cpu-0")).toContainText("88.5 °C");
});

test("a throttled capture is marked, and leads to its charts", async ({ page, hot }) => {
  const app = [hot.program, "demo-app", "--scene", "blended", "--size", "96x64"];
  await hot.run("record", "--frame", "2", "--measure-for", "1", "--name", "hot", "--", ...app);
  await page.goto(hot.url);
  await page.getByText("Throttled", { exact: true }).click();
  await link(page, "See the telemetry").click();
  await expect(page.getByRole("note")).toContainText("cpufreq-cpu0 reached 40%");
  const heat = region(page, "CPU temperature");
  await expect(heat).toContainText("mean 88.5 °C");
  await region(page, "GPU clock").getByRole("img").hover();
  await expect(heat).toContainText(/at .* s 88.5 °C/);
});
