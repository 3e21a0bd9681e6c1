import { env } from "node:process";
import { defineConfig } from "vite";

const server = env.DRAWSCOPE_URL ?? "http://127.0.0.1:8000";

export default defineConfig({
  build: {
    // The Content-Security-Policy allows no data: fonts.
    assetsInlineLimit: 0,
    // The largest chunk is three.js, which loads only when a mesh is shown.
    chunkSizeWarningLimit: 700,
    reportCompressedSize: false,
    // Libraries mark modules for server rendering, which is not used here.
    rolldownOptions: {
      onLog: (level, log, report) => log.code !== "MODULE_LEVEL_DIRECTIVE" && report(level, log),
    },
    license: { fileName: "licenses.txt" },
  },
  server: {
    // The server refuses a foreign Host or Origin.
    proxy: { "/api": { target: server, changeOrigin: true, headers: { origin: server } } },
  },
});
