// Serves the players' page on loopback: serve.js ART_DIR [PORT]. Port 0 takes any free one.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../", import.meta.url));
const [art, portText = "7452"] = process.argv.slice(2);
const port = Number(portText);
if (art === undefined || !Number.isInteger(port) || port < 0 || port > 65535) {
  console.error("usage: serve.js ART_DIR [PORT]    tools/make-art writes ART_DIR");
  process.exit(2);
}

const types = new Map([
  [".html", "text/html; charset=utf-8"],
  [".css", "text/css"],
  [".svg", "image/svg+xml"],
  [".js", "text/javascript"],
  [".json", "application/json"],
  [".wasm", "application/wasm"],
  [".glb", "model/gltf-binary"],
  [".gltf", "model/gltf+json"],
  [".bin", "application/octet-stream"],
  [".png", "image/png"],
  [".jpg", "image/jpeg"],
]);

/** @type {[prefix: string, folder: string][]} */
const routes = [
  ["/art/", art],
  ["/three/", join(root, "node_modules/three")],
  ["/troupe-client/", join(root, "dist")],
  ["/", join(root, "example")],
  ["/", join(root, "build/example")],
];

/** @param {string} path */
async function find(path) {
  const type = types.get(extname(path));
  // No part may start with a dot, so no path can leave its folder.
  if (type === undefined || !/^(\/\w[\w.-]*)+$/.test(path)) return undefined;
  for (const [prefix, folder] of routes) {
    if (!path.startsWith(prefix)) continue;
    const body = await readFile(join(folder, path.slice(prefix.length))).catch(() => undefined);
    if (body) return { body, type };
  }
  return undefined;
}

const server = createServer((request, response) => {
  const path = request.url?.split("?")[0] ?? "";
  void find(path === "/" ? "/index.html" : path).then((file) => {
    response.writeHead(file ? 200 : 404, {
      "Content-Type": file?.type ?? "text/plain",
      "Cache-Control": "no-cache",
    });
    response.end(file?.body ?? "Not found\n");
  });
});
server.on("error", (error) => {
  console.error(`Cannot serve the page: ${error.message}`);
  process.exitCode = 1;
});
server.listen(port, "127.0.0.1", () => {
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`The page is at http://127.0.0.1:${address.port}/`);
});
