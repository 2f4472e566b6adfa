// Times `stillpass diff` from start to exit, on two real runs of 10,000 cases and three attempts.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const cli = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), "stillpass-bench-"));
process.on("exit", () => rmSync(cwd, { recursive: true, force: true }));

function seconds(expected, ...args) {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, [cli, ...args], { cwd, env: { PATH: process.env.PATH } });
  if (status !== expected) throw new Error(`${args.join(" ")} exited with ${status}: ${stderr}`);
  return (performance.now() - start) / 1000;
}

writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
for (const [file, chance] of [
  ["before.json", 0.9],
  ["now.json", 0.7],
]) {
  const suite = `export default {
    name: "large",
    isolation: "shared",
    agent: (input) => (Math.random() < ${chance} ? "Refunded: " : "Sorry: ") + input,
    cases: Array.from({ length: 10000 }, (_, n) => ({ input: "Refund order " + n, expect: { contains: "Refunded" } })),
  };`;
  writeFileSync(join(cwd, "large.eval.js"), suite);
  seconds(0, "run", "--report", file);
  console.log(`${file}: ${(statSync(join(cwd, file)).size / 1e6).toFixed(1)} MB`);
}

const files = ["--junit", "junit.xml", "--markdown", "summary.md"];
for (const options of [[], ["--rule", "paired"], ["--rule", "strict"], files]) {
  const times = Array.from({ length: 7 }, () => seconds(5, "diff", "before.json", "now.json", ...options));
  console.log(`${["diff", ...options].join(" ")}: ${times.sort((a, b) => a - b)[3].toFixed(2)} s, the median of 7`);
}
