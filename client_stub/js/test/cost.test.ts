import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { buildDir, packageDir, Program, Server, test, until } from "./programs.js";

const [characters, residentsAndReaders] = [200, 17];
const [frames, warmUps, rounds] = [100, 20, 41];

const median = (values: number[]) => [...values].sort((a, b) => a - b)[values.length >> 1] ?? NaN;

test("a frame of 200 characters costs at most twice what it costs C", async (scene) => {
  const program = join(scene.folder, "frame_cost");
  const lib = join(buildDir, "lib");
  execFileSync("cc", [
    ...["-O2", "-o", program, join(packageDir, "test/frame_cost.c")],
    ...[`-I${join(packageDir, "../c/include")}`, `-L${lib}`, `-Wl,-rpath,${lib}`, "-ltroupe"],
  ]);
  const server = await Server.start(scene, ["--crowd", String(characters - residentsAndReaders)]);
  const native = new Program(scene, program, [`127.0.0.1:${server.port}`, String(frames)]);
  const ann = await server.player("Ann");
  const inC = async () => {
    native.write("");
    const [count = 0, microseconds = NaN] = (await native.line()).split(" ").map(Number);
    return { count, microseconds };
  };
  // The whole process's CPU, so the garbage collector's threads count too.
  const inJavaScript = () => {
    const start = process.cpuUsage();
    for (let frame = 0; frame < frames; frame++) ann.frame();
    const { user, system } = process.cpuUsage(start);
    return (user + system) / frames;
  };
  await until(async () => ann.frame().length === characters && (await inC()).count === characters);

  // They take turns, so that a busy machine slows both.
  const costs: [c: number, js: number][] = [];
  for (let round = 0; round < warmUps + rounds; round++) {
    costs.push([(await inC()).microseconds, inJavaScript()]);
  }
  costs.splice(0, warmUps);
  const [c, js] = [median(costs.map(([c]) => c)), median(costs.map(([, js]) => js))];
  const ratio = median(costs.map(([c, js]) => js / c));
  console.log(`C ${c.toFixed(0)} µs, JavaScript ${js.toFixed(0)} µs: ${ratio.toFixed(2)} times`);
  assert(ratio <= 2, `It costs ${ratio.toFixed(2)} times as much.`);
});
