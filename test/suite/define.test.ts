import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";

test("a suite's types follow its agent and its setup", () => {
  const compiler = join(import.meta.dirname, "../../node_modules/typescript/bin/tsc");
  const project = join(import.meta.dirname, "typed");
  const { stdout, status } = spawnSync(process.execPath, [compiler, "-p", project], { encoding: "utf8" });
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
});
