import type { Command } from "commander";
import { withJobQuery } from "./jobs.js";
import { collect, type Dispatch, nodesOption, number, withEnvironment } from "./shared-options.js";

export function declareGovernance(program: Command, dispatch: Dispatch): void {
  const keep = program
    .command("keep")
    .description("turn a job, or a spread of failures, into cases, after reproducing them")
    .argument("[job]", "an id, its start, or last; without it, a filter or --limit chooses among the failures");
  withJobQuery(keep)
    .option("--limit <n>", "how many of the jobs that fit to keep, up to 200 (default: 10)", number)
    .option("--suite <suite>", "a name or a file (default: the only one, or the only one of the job's agent)")
    .option("--case <name>", "the case's name (default: job <id>)")
    .option(
      "--expect <expect>",
      "what must hold: YAML or JSON in braces, a file of it, or - for stdin (default: the agent does not throw)",
    )
    .option("--golden", "require the tool calls that ran, as expect.tools.required")
    .option("--redact <pointer>", "replace the input's value at a JSON pointer, everywhere; may be repeated", collect)
    .option(
      "--redact-value-file <file>",
      "replace each value of this file (one a line, a sheet or a JSON list); - is stdin; may be repeated",
      collect,
    )
    .option("--preview", "show what the case would hold; nothing runs, and nothing is written")
    .option("--previewed <print>", "with a filter: keep nothing unless the cases are those of that preview")
    .option("--confirm-shared", "agree that everyone with the repository may read the case")
    .option("--confirm-subject", "keep a job about a data subject, on this machine only")
    .option("--no-stubs", "leave out the job's tool results, so that read-only tools really run")
    .option("--no-reproduce", "keep it without running it")
    .option("--repeats <n>", "attempts to reproduce it, 1 to 5 (default: 3)", number)
    .option(
      "--budget <usd>",
      "for each attempt (default: twice the job's cost, $0.05 to $5; $1 if that is unknown); with a filter, for all of them (default: the sum of those, up to $5)",
      number,
    )
    .option("--allow-unobserved", "reproduce it though the gateway sees no call; unseen tools then really run")
    .addOption(nodesOption());
  withEnvironment(keep).action((job, flags) =>
    dispatch("keep", async (output) => (await import("../commands/keep.js")).keep(job, flags, output)),
  );

  const removal = (): Promise<typeof import("../commands/erase.js")> => import("../commands/erase.js");
  const dryRun = ["--dry-run", "say what would go, and remove nothing"] as const;
  program
    .command("erase")
    .description("remove a data subject's jobs, and all that was made from them")
    .argument("<subject>", "as the jobs name it; - reads it from stdin")
    .option(...dryRun)
    .action((subject, flags) => dispatch("erase", async (output) => (await removal()).erase(subject, flags, output)));
  program
    .command("retention")
    .description("remove the jobs that are older than the config's retention, and all that was made from them")
    .option(...dryRun)
    .action((flags) => dispatch("retention", async (output) => (await removal()).retention(flags, output)));

  const holds = (): Promise<typeof import("../commands/hold.js")> => import("../commands/hold.js");
  const hold = program.command("hold").description("stop erasure and retention for some jobs");
  hold
    .command("place")
    .description("hold the jobs of one subject, tenant or agent, one job, or all; later ones too")
    .option("--subject <subject>", "the jobs about this person; - reads the name from stdin")
    .option("--job <job>", "this job: its id, the start of it, or last")
    .option("--tenant <tenant>", "this tenant's jobs")
    .option("--agent <agent>", "this agent's jobs")
    .option("--all", "every job")
    .requiredOption("--reason <text>", "why; it is kept until the hold is released, and not in the audit log")
    .action((flags) => dispatch("hold place", async (output) => (await holds()).place(flags, output)));
  hold
    .command("list")
    .description("list the holds that stand")
    .action(() => dispatch("hold list", async (output) => (await holds()).list(output)));
  hold
    .command("release")
    .description("end a hold")
    .argument("<hold>", "its id")
    .action((id) => dispatch("hold release", async (output) => (await holds()).release(id, output)));
}
