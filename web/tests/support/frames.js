/** Frames to import, with values that the tests know. */

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const HOSTILE = `<img src=x onerror="console.error('ran')">`;

/** A table of draws as drawscope exports it. */
export function csv(draws) {
  const rows = draws.map(({ markers, ...draw }, index) => ({
    draw_index: index,
    api_name: "vkCmdDraw",
    kind: "draw",
    ...draw,
    markers: JSON.stringify(markers),
  }));
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const line = (row) => columns.map((key) => `"${String(row[key] ?? "").replaceAll('"', '""')}"`).join(",");
  return [columns.join(","), ...rows.map(line), ""].join("\n");
}

const measured = (ns) => ({
  gpu_ns: ns,
  gpu_ns_low: ns * 0.9,
  gpu_ns_high: ns * 1.1,
  samples: 9,
  method: "ablation",
});

export const TIMED = csv([
  { api_id: 10, pass_id: 0, markers: ["World"], category: "Scene", ...measured(2e6) },
  { api_id: 20, pass_id: 0, markers: ["World", "Forest", "Elm"], category: "Scene", ...measured(5e5) },
  { api_id: 30, pass_id: 0, markers: ["World", "Forest", HOSTILE], category: HOSTILE, ...measured(4e6) },
  {
    api_id: 40,
    pass_id: 1,
    markers: ["Hud"],
    category: "UI",
    gpu_ns: 3e4,
    samples: 1,
    method: "estimated",
  },
  { api_id: 50, pass_id: 1, markers: ["Hud", "Text"], category: "UI", reason: "the app ended first" },
]);

/** An `.sdp` archive of a "vulkan" or a "gles" app. Python writes it, since Node.js 20 has no SQLite. */
export function writeArchive(parent, api) {
  const file = join(parent, `${api}.sdp`);
  execFileSync("python3", [join(import.meta.dirname, "archive.py"), file, api]);
  return file;
}

/** Twelve draws with counters and no times. Clocks are 10 times the fragments, so their R² is 1. */
export function writePysdpFolder(parent, moreCounters = {}) {
  const folder = join(parent, "run", "snapshot_2");
  mkdirSync(folder, { recursive: true });
  const write = (name, fields) => {
    const draw_calls = Array.from({ length: 12 }, (_, at) => ({
      dc_id: String(at + 1),
      api_id: at + 1,
      ...fields(at + 1),
    }));
    writeFileSync(
      join(folder, name),
      JSON.stringify({ schema_version: "3.0", snapshot_id: 2, sdp_name: "run", draw_calls }),
    );
  };
  write("dc.json", (id) => ({
    api_name: "vkCmdDrawIndexed",
    pipeline_id: 100 + (id % 3),
    index_count: 300,
    instance_count: 1,
  }));
  write("metrics.json", (id) => ({
    metrics: {
      clocks: id * 1000,
      fragments_shaded: id * 100,
      vertices_shaded: 50 + (id % 2),
      ...moreCounters,
    },
  }));
  return folder;
}

export async function importTable(server, text) {
  writeFileSync(join(server.scratch, "frame.csv"), text);
  await server.run("import", "frame.csv");
}

export const timed = (gpu_ns, at) => ({
  api_id: at + 1,
  pass_id: 0,
  markers: [`Part ${at}`],
  gpu_ns,
  method: "ablation",
});
