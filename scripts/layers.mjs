// Checks that imports point down the layers, and reach a folder with an entry only through it.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";

/** Lowest first. Folders of one row may import each other. */
const LAYERS = `base
wire stats
trace
suite
declared
checks testing
gateway
host
artifact
loader importers
revision
engine
gate differences
labels
run
explain watch
report store
fleet
compare jobs
bisect
routines
web
cli`.split("\n");
const layerOf = (folder) => LAYERS.findIndex((row) => row.split(" ").includes(folder));

for (const file of globSync("src/*/**/*.{ts,tsx}")) {
  const own = file.split("/")[1];
  for (const [, path] of readFileSync(file, "utf8").matchAll(/(?:from |import\()"(\.[^"]+)"/g)) {
    const [, folder, ...rest] = join(dirname(file), path).split("/");
    if (folder === own) continue;
    const skipsEntry = existsSync(`src/${folder}/index.ts`) && rest.at(-1) !== "index.js";
    const isUpward = layerOf(folder) < 0 || layerOf(folder) > layerOf(own);
    if (!isUpward && !skipsEntry) continue;
    console.error(`${file}: ${path} ${isUpward ? "is in a higher layer" : `must come through ${folder}/index.js`}.`);
    process.exitCode = 1;
  }
}
