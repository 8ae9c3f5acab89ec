// Serves the example page on loopback: serve.js [PORT]. Port 0 takes any free one.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";

const root = new URL("../", import.meta.url);
const port = Number(process.argv[2] ?? 7452);
if (!Number.isInteger(port) || port < 0 || port > 65535) {
  console.error("usage: npm run example -- [PORT]");
  process.exit(2);
}

// Nothing else is served, so no path can leave these folders.
const routes = [
  { path: /^\/(index\.html)$/, folder: "example/", type: "text/html; charset=utf-8" },
  { path: /^\/([\w-]+\.css)$/, folder: "example/", type: "text/css" },
  { path: /^\/([\w-]+\.svg)$/, folder: "example/", type: "image/svg+xml" },
  { path: /^\/([\w-]+\.js)$/, folder: "build/example/", type: "text/javascript" },
  { path: /^\/troupe-client\/([\w-]+\.js)$/, folder: "dist/", type: "text/javascript" },
  { path: /^\/troupe-client\/([\w-]+\.wasm)$/, folder: "dist/", type: "application/wasm" },
];

/** @param {string} path */
async function find(path) {
  for (const route of routes) {
    const name = route.path.exec(path === "/" ? "/index.html" : path)?.[1];
    if (name === undefined) continue;
    const body = await readFile(new URL(route.folder + name, root)).catch(() => undefined);
    return body && { body, type: route.type };
  }
  return undefined;
}

const server = createServer((request, response) => {
  void find(request.url?.split("?")[0] ?? "").then((file) => {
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
  console.log(`The example is at http://127.0.0.1:${address.port}/`);
});
