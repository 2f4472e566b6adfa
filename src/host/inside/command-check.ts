import { isObject, parseJson, stringifyJson } from "../../base/json.js";
import { Undecided } from "../../checks/undecided.js";
import type { CommandSpec } from "../../suite/manifest.js";
import type { CheckContext, CheckOutcome } from "../../suite/types.js";
import { runCommand } from "./commands.js";
import type { Link } from "./link.js";
import type { Running } from "./running.js";

const REASON_LINES = 20;
const UNREAD_FAILURE = /["']pass(ed)?["']\s*:\s*false|^false\s*$(?!\s*\S)/im;

/** The context goes in on stdin. A last line of `{ "passed": ... }` decides, or else the exit code. */
export async function commandCheck(
  spec: CommandSpec,
  context: CheckContext,
  attempt: Running,
  link: Link,
): Promise<CheckOutcome> {
  const { input, output, reference, turns, dir, trace, state } = context;
  const known = {
    input,
    output,
    reference,
    context: context.context,
    turns,
    dir,
    trace: trace.known ? turns.at(-1)?.trace : null,
  };
  let stdin: string;
  try {
    stdin = stringifyJson({ ...known, state });
  } catch {
    stdin = stringifyJson(known);
  }

  const { failure, stdout, stderr } = await runCommand(spec, attempt, link, { stdin }).catch((error: Error) => {
    throw new Undecided(error.message);
  });
  const printed = parseJson(stdout) ?? parseJson(stdout.trim().split("\n").at(-1) ?? "");
  if (isObject(printed) && "passed" in printed) return printed as CheckOutcome;
  if (failure === undefined) {
    // A script that prints its verdict seldom sets an exit code too.
    if (/^(false|fail(ed)?)$/i.test(stdout.trim()))
      return { passed: false, reason: `the command printed ${stdout.trim()}` };
    if (!UNREAD_FAILURE.test(stdout)) return true;
    throw new Undecided(
      'it seems to print a failure, yet exits with 0. Print { "passed": false } as JSON, on the last line.',
    );
  }
  const said = `${stdout}\n${stderr}`.split("\n").filter((line) => line.trim() !== "");
  return { passed: false, reason: said.slice(-REASON_LINES).join("\n") || `the command exited with ${failure}` };
}
