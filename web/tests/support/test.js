import { test as base, expect } from "@playwright/test";
import { env } from "node:process";
import { startServer } from "./server.js";

export { expect };

async function serve(use) {
  const server = await startServer();
  await use(server);
  await server.stop();
}

export const test = base.extend({
  /** An empty project for one test. */
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  server: ({}, use) => serve(use),

  /** A project with a real capture of the demo, which tests share. */
  demo: [
    // eslint-disable-next-line no-empty-pattern
    ({}, use) =>
      serve(async (server) => {
        await server.run(
          "record",
          "--frame",
          "6",
          "--measure-for",
          "8",
          "--name",
          "valley",
          "--",
          server.program,
          "demo-app",
          "--size",
          "192x108",
          "--load",
          "0.5",
        );
        await use(server);
      }),
    { scope: "worker", timeout: 600_000 },
  ],

  /** A test fails on any console error, and on any request that leaves the server. One that provokes an error takes it out. */
  errors: [
    async ({ page }, use) => {
      const errors = [];
      page.on(
        "console",
        (message) => message.type() === "error" && errors.push(`${message.text()} ${message.location().url}`),
      );
      page.on("pageerror", (error) => errors.push(error.message));
      page.on(
        "request",
        (request) => /^https?:\/\/(?!127\.0\.0\.1:)/.test(request.url()) && errors.push(request.url()),
      );
      await use(errors);
      expect(errors).toEqual([]);
    },
    { auto: true },
  ],

  /** Brings out the races that a busy machine would: replies come late, and the page runs slowly. */
  slowness: [
    async ({ page }, use) => {
      if (env.DRAWSCOPE_TEST_SLOW) {
        const devtools = await page.context().newCDPSession(page);
        await devtools.send("Network.enable");
        await devtools.send("Network.emulateNetworkConditions", {
          offline: false,
          latency: 400,
          downloadThroughput: -1,
          uploadThroughput: -1,
        });
        await devtools.send("Emulation.setCPUThrottlingRate", { rate: Number(env.DRAWSCOPE_TEST_SLOW) });
      }
      await use();
    },
    { auto: true },
  ],

  // The page closes before its server stops, which it would report as an error.
  open: async ({ page, server }, use) => {
    await use((path) => page.goto(server.url + path));
    await page.close();
  },
});

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const link = (scope, name) => scope.getByRole("link", { name, exact: true });
export const region = (scope, name) => scope.getByRole("region", { name, exact: true });
export const tab = (page, name) =>
  page.getByRole("tablist", { name: "About the draw" }).getByRole("tab", { name });
export const rows = (page) => page.getByRole("rowgroup").getByRole("row");

/** A dialog stays until the server has answered, and the page behind it takes no keys till then. */
export async function submit(page, action) {
  const dialog = page.getByRole("dialog");
  await button(dialog, action).click();
  await expect(dialog).toHaveCount(0);
}

/** Takes the console's line about a refusal that the test asked for. */
export async function expectRefusal(errors, status, times = 1) {
  await expect.poll(() => errors).toEqual(Array(times).fill(expect.stringContaining(`status of ${status}`)));
  errors.length = 0;
}

export const answerWith = (page, url, data) => page.route(url, (route) => route.fulfill({ json: { data } }));

export const fact = (scope, name) => scope.locator(`dt:text-is("${name}") + dd`);

/** The red, green, blue and alpha of a picture or a canvas at these points. */
export const colorsAt = (picture, points) =>
  picture.evaluate(async (it, points) => {
    await it.decode?.();
    const size = [it.naturalWidth ?? it.width, it.naturalHeight ?? it.height];
    const context = new globalThis.OffscreenCanvas(...size).getContext("2d");
    context.drawImage(it, 0, 0);
    return points.map(([x, y]) => [...context.getImageData(x, y, 1, 1).data]);
  }, points);

export const expectLoaded = (picture) =>
  expect.poll(() => picture.evaluate((it) => it.complete && it.naturalWidth)).toBeGreaterThan(0);
