import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { promisify } from "node:util";

const program =
  process.env.DRAWSCOPE_TEST_PROGRAM ?? join(import.meta.dirname, "../../../target/debug/drawscope");
const TOKEN = "for-tests";
const DRIVERS = "/usr/share/vulkan/icd.d";

/** Without the user's own settings, and on lavapipe even beside a GPU. */
function environment() {
  const kept = Object.entries(process.env).filter(([name]) => !/^(DRAWSCOPE|PYSDP)_/.test(name));
  const lavapipe = (existsSync(DRIVERS) ? readdirSync(DRIVERS) : []).filter((name) =>
    name.startsWith("lvp_icd"),
  );
  const drivers = lavapipe.map((name) => join(DRIVERS, name)).join(":");
  return {
    ...Object.fromEntries(kept),
    ...(drivers && { VK_DRIVER_FILES: drivers, VK_ICD_FILENAMES: drivers }),
  };
}

/** The real binary, serving an empty project on a free port. */
export async function startServer(variables = {}) {
  const scratch = mkdtempSync(join(tmpdir(), "drawscope-ui-"));
  const projectDir = join(scratch, "project");
  const options = {
    cwd: scratch,
    env: { ...environment(), ...variables, XDG_CONFIG_HOME: join(scratch, "config") },
  };
  const common = ["--project-dir", projectDir];
  const child = spawn(program, [...common, "serve", "--port", "0", "--token", TOKEN], {
    ...options,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const url = await new Promise((resolve, reject) => {
    let printed = "";
    child.stdout.on("data", (text) => {
      const address = /(http:\/\/[\d.:]+)\s/.exec((printed += text));
      if (address) resolve(address[1]);
    });
    exited.then(() => reject(new Error("the server ended before it served")), reject);
  });

  return {
    url,
    token: TOKEN,
    program,
    scratch,
    projectDir,
    /** Runs a command in another process, on the same project. */
    async run(command, ...rest) {
      const { stdout } = await promisify(execFile)(program, [...common, command, "--json", ...rest], options);
      return JSON.parse(stdout);
    },
    async get(path) {
      return (await (await globalThis.fetch(url + path)).json()).data;
    },
    async stop() {
      child.kill("SIGINT");
      await exited;
      rmSync(scratch, { recursive: true, force: true });
    },
  };
}
