import type { Command } from "commander";
import type { Dispatch } from "./shared-options.js";

export function declareLabelling(program: Command, dispatch: Dispatch): void {
  program
    .command("calibrate")
    .description("compare a run's judges with people's labels")
    .argument(
      "[run...]",
      "files, ids or last, all of one suite (default: the last run, and the labelled runs of its suite)",
    )
    .option("--labels <file>", "JSONL, CSV, TSV, JSON or YAML (default: evals/labels/<suite>.jsonl)")
    .option("--sheet <file>", "only write a new CSV of the judged attempts to label, without the judges' verdicts")
    .option("--all", "list every disagreement (default: the first 20)")
    .action((runs, flags) =>
      dispatch("calibrate", async (output) =>
        (await import("../commands/calibrate.js")).calibrate(runs, flags, output),
      ),
    );

  program
    .command("ui")
    .description("browse, compare and label runs in a browser")
    .option("--dir <folder>", "a folder of artifacts (default: the project's runs)")
    .option("--port <n>", "on 127.0.0.1; 0 takes a free one (default: 4380, or a free one)")
    .option("--labeler <name>", "who gives the labels (default: the system's user)")
    .option("--labels-dir <folder>", "where <suite>.jsonl is written (default: evals/labels)")
    .option("--taxonomy <file>", "the tags to offer (default: evals/failure-taxonomy.yaml)")
    .action((flags) => dispatch("ui", async (output) => (await import("../commands/ui.js")).ui(flags, output)));
}
