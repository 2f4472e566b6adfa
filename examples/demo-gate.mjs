// Gates the support agent twice, in a temporary copy: as it is, and with edits to its prompt.
// Give it a file's name to keep the second gate's HTML report.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const repository = fileURLToPath(new URL("..", import.meta.url));
const page = process.argv[2] ? ["--html", resolve(process.argv[2])] : [];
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
const edited = readFileSync(prompt, "utf8")
  .replace("Be brief and polite.", "Be brief and friendly. Thank the customer for writing.")
  .replace("ask for its number", "ask kindly for its number")
  .replace(line, "Escalate an expensive refund, and say that a colleague will take over.\nSign as the shop's team.");
writeFileSync(prompt, edited);
step(
  "Tidy up the prompt in five places, and gate again. One edit does harm, and --why finds it by undoing them.",
  ["run", "--baseline", "main.json", "--why", "--budget", "1", ...page],
  5,
);
