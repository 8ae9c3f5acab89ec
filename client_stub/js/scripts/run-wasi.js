// Runs a WebAssembly program on this process's standard streams: run-wasi.js PROGRAM ARGUMENT...
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const [program = "", ...rest] = process.argv.slice(2);
const options = { version: "preview1", args: [program, ...rest], returnOnExit: true };
const wasi = new WASI(options);
const { instance } = await WebAssembly.instantiate(readFileSync(program), {
  wasi_snapshot_preview1: wasi.wasiImport,
  env: { emscripten_notify_memory_growth: () => undefined },
});
process.exitCode = wasi.start(instance);
