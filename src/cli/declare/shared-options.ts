import { type Command, InvalidArgumentError, Option } from "commander";
import type { CommandOutcome, Output } from "../output.js";

export type Dispatch = (command: string, work: (output: Output) => Promise<CommandOutcome>) => Promise<void>;

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function number(value: string): number {
  if (!/^\$?\d*\.?\d+$/.test(value)) throw new InvalidArgumentError("It must be a number, in digits and with no unit.");
  return Number(value.replace("$", ""));
}

export function ruleOption(byDefault: string): Option {
  const rules = ["sequential", "paired", "strict"];
  const description = `how the gate decides: sequential stops once it can tell, paired takes a fixed number of attempts, and strict is for a deterministic agent (default: ${byDefault})`;
  return new Option("--rule <rule>", description).choices(rules);
}

export function nodesOption(): Option {
  const description =
    "run attempts on workers with these labels, such as pool=dev; or any, or local (default: the config's)";
  return new Option("--nodes <labels>", description);
}

/** `--case` and `--tag`. */
export function withCaseFilter(command: Command): Command {
  return command
    .option("--case <name>", "only this case; * stands for any text; may be repeated", collect)
    .option("--tag <tag>", "only cases with this tag; may be repeated", collect);
}

/** `--env` and `--profile`. */
export function withEnvironment(command: Command, byDefault?: string): Command {
  const fallback = (usual: string): string => `(default: ${byDefault ?? usual})`;
  return command
    .option("--env <name>", `set the variables of this one of the config's environments ${fallback("the suite's")}`)
    .option("--profile <name>", `apply this one of the config's profiles ${fallback("none")}`);
}

export function htmlOption(): Option {
  const description = "write a report to read in a browser to this file, or to <suite>.html in this folder";
  return new Option("--html <path>", description);
}
