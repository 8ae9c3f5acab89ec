import { parseArgs } from "node:util";
import { quaterniusHumans } from "./quaternius/humans.js";
import { reason } from "./quaternius/packs.js";
import { generatedHumans, writeWardrobe } from "./wardrobe.js";

const USAGE = "usage: tools/make-art OUT [--quaternius DIR]";

try {
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: { quaternius: { type: "string" } },
  });
  const [out, ...others] = positionals;
  if (!out || others.length > 0) throw new Error(`give one folder to write to\n${USAGE}`);
  const { quaternius } = values;
  const humans = quaternius === undefined ? generatedHumans() : await quaterniusHumans(quaternius);
  await writeWardrobe(out, humans);
} catch (error) {
  console.error(`make-art: ${reason(error)}`);
  process.exitCode = 1;
}
