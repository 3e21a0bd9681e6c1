import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { env } from "node:process";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

export function launchOptions() {
  const onPath = NAMES.flatMap((name) => env.PATH.split(delimiter).map((folder) => join(folder, name)));
  const executablePath = env.DRAWSCOPE_TEST_BROWSER || onPath.find(existsSync);
  if (!executablePath) throw new Error("Chromium is not on PATH: install it, or set DRAWSCOPE_TEST_BROWSER");
  // WebGL without a GPU.
  return { executablePath, args: ["--enable-unsafe-swiftshader"] };
}
