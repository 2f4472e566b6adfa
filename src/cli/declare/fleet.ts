import { type Command, InvalidArgumentError } from "commander";
import { parseLabels, type WorkerLabels } from "../../suite/options/fleet.js";
import { type Dispatch, number } from "./shared-options.js";

const commands = (): Promise<typeof import("../commands/worker.js")> => import("../commands/worker.js");

function labels(text: string, earlier: WorkerLabels = {}): WorkerLabels {
  const given = parseLabels(text);
  if (given) return { ...earlier, ...given };
  throw new InvalidArgumentError("It must be names with one value each, such as pool=dev,region=eu.");
}

export function declareFleet(program: Command, dispatch: Dispatch): void {
  program
    .command("worker")
    .description("run the fleet's attempts from this checkout, with this machine's keys; SIGTERM lets them end")
    .option("--labels <labels>", "what --nodes picks it by, such as pool=dev,region=eu; may be repeated", labels)
    .option("--concurrency <n>", "attempts at once, shared equally among up to four runs", number, 8)
    .option("--candidates", "also run the drafts and revisions that comparisons send, with this machine's keys")
    .action((flags) => dispatch("worker", async (output) => (await commands()).worker(flags, output)));

  program
    .command("workers")
    .description("list the fleet's workers")
    .action(() => dispatch("workers", async (output) => (await commands()).workers(output)));
}
