import { parseArgs } from "node:util";
import { generatedHumans, writeWardrobe } from "./wardrobe.js";

const USAGE = "usage: tools/make-art OUT [--quaternius DIR]";

try {
  const { positionals } = parseArgs({
    allowPositionals: true,
    options: { quaternius: { type: "string" } },
  });
  const [out, ...others] = positionals;
  if (!out || others.length > 0) throw new Error(`give one folder to write to\n${USAGE}`);
  await writeWardrobe(out, generatedHumans());
} catch (error) {
  console.error(`make-art: ${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = 1;
}
