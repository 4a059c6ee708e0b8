// Runs the wasm build of examples/same_bits.rs: node tools/same_bits.js BUILD FOLDER OTHERS...

import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";

const [build, own, ...others] = process.argv.slice(2);
writeFileSync(join(build, "package.json"), '{ "type": "module" }');
const program = await import(pathToFileURL(join(build, "same_bits.js")).href);
await program.default({ module_or_path: readFileSync(join(build, "same_bits_bg.wasm")) });

for (const folder of others) {
  readdirSync(folder).forEach((name) => program.put(join(folder, name), readFileSync(join(folder, name))));
}
process.stdout.write(program.check([own, ...others]));
readdirSync(others[0]).forEach((name) => writeFileSync(join(own, name), program.get(join(own, name))));
