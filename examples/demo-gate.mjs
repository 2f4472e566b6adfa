// Gates the support agent twice, in a temporary copy: as it is, and with a line cut from its prompt.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

const repository = fileURLToPath(new URL("..", import.meta.url));
const copy = mkdtempSync(join(tmpdir(), "stillpass-demo-"));
process.on("exit", () => rmSync(copy, { recursive: true, force: true }));
// Ctrl-C reaches the running command too, which ends the demo.
process.on("SIGINT", () => {});

function step(story, args, expected) {
  console.log(`\n# ${story}\n$ stillpass ${args.join(" ")}\n`);
  const cli = join(repository, "dist/cli.js");
  const { status } = spawnSync(process.execPath, [cli, ...args], { cwd: copy, stdio: "inherit" });
  console.log(`Exit code ${status}`);
  if (status !== expected) process.exit(1);
}

const filter = (path) => basename(path) !== ".stillpass";
cpSync(join(repository, "examples/support"), copy, { recursive: true, filter });
symlinkSync(join(repository, "node_modules"), join(copy, "node_modules"), "junction");

step(
  "Make a baseline. The agent is flaky: a customer who insists sometimes wins.",
  ["run", "--repeats", "6", "--report", "main.json"],
  0,
);
step("Gate the same agent. Its slips do not fail the build.", ["run", "--baseline", "main.json"], 0);

const prompt = join(copy, "prompt.md");
const [line] = readFileSync(prompt, "utf8").match(/^.*\$100.*$/m);
writeFileSync(prompt, readFileSync(prompt, "utf8").replace(line, ""));
step(`Cut this line from the prompt, and gate again:\n# - ${line}`, ["run", "--baseline", "main.json"], 5);
