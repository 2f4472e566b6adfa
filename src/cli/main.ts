import { CommanderError } from "commander";
import { EXIT, StillpassError } from "../base/errors.js";
import { explainedIfLimit } from "../base/files.js";
import { mapStack } from "../base/source-maps.js";
import { type CommandOutcome, Output } from "./output.js";
import { buildProgram, commandPath } from "./program.js";

const args = process.argv.slice(2);
const output = new Output(args.includes("--json"));

let name = args.find((argument) => !argument.startsWith("-")) ?? "";
let outcome: CommandOutcome | undefined;
const program = buildProgram(
  async (command, work) => {
    name = command;
    outcome = await work(output);
  },
  (warning) => output.warn(warning),
);

/** Commander writes "error: unknown command 'rn'\n(Did you mean run?)". */
function asSentences(text: string): string {
  return text
    .replace(/^error: (.)/, (_, first) => first.toUpperCase())
    .replace(/\n\((.*)\)$/, ". $1")
    .replace(/[^.?]$/, "$&.");
}

function failure(thrown: unknown): CommandOutcome {
  if (StillpassError.is(thrown)) return { result: null, faults: thrown.faults, exit: thrown.exit };
  if (thrown instanceof CommanderError) {
    const message = thrown.code === "commander.help" ? "Name a command." : asSentences(thrown.message);
    const hint = `See: ${["stillpass", ...commandPath(program, args)].join(" ")} --help`;
    return { result: null, faults: [{ code: "usage.invalid", message, hint }], exit: EXIT.usage };
  }
  const message = `This is a bug in Stillpass: ${mapStack(String(thrown instanceof Error ? thrown.stack : thrown))}`;
  return { result: null, faults: [{ code: "internal", message }], exit: EXIT.bug };
}

// A reader that has seen enough, such as `head`, closes the pipe. The run and its files go on.
let lost: Error | undefined;
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") lost ??= error;
});
process.stderr.on("error", () => {});
process.on("exit", () => {
  if (!lost) return;
  output.fail({ code: "output.unwritable", message: `Standard output cannot be written: ${lost.message}.` });
  process.exitCode ||= EXIT.usage;
});

if (process.platform === "win32") {
  const message = "Stillpass needs a Unix system to run Python and commands, and to stop what an agent starts.";
  output.warn({ code: "system.windows", message, hint: "Run it under WSL." });
}

try {
  await program.parseAsync();
} catch (thrown) {
  const printedHelp = thrown instanceof CommanderError && thrown.exitCode === 0;
  if (!printedHelp) outcome = failure(explainedIfLimit(thrown));
}
if (outcome) process.exitCode = await output.finish(name, outcome).catch(() => outcome?.exit);
