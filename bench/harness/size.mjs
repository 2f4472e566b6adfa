import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { table } from "./report.mjs";
import { REPOSITORY } from "./tools.mjs";

const TARGET_MIB = 120;

/** Packs the repository, which rebuilds dist/, and installs the tarball with its dependencies from the registry. */
export function sizeReport(scratch) {
  const folder = join(scratch, "size");
  const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, encoding: "utf8", stdio: "pipe" });
  mkdirSync(folder);
  run(REPOSITORY, "npm", "pack", "--pack-destination", folder);
  const [tarball] = readdirSync(folder);
  writeFileSync(join(folder, "package.json"), "{}");
  run(folder, "npm", "install", "--ignore-scripts", "--no-audit", `./${tarball}`);
  const mib = Number.parseInt(run(folder, "du", "-sk", "node_modules"), 10) / 1024;
  return table(
    ["Installed with its dependencies", "Under", "On disk", "Met"],
    [[tarball, `${TARGET_MIB} MiB`, `${mib.toFixed(1)} MiB`, mib < TARGET_MIB ? "yes" : "no"]],
  );
}
