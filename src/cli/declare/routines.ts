import { type Command, Option } from "commander";
import { FINDING_KINDS, FINDING_STATES } from "../../routines/findings/finding.js";
import { type Dispatch, number } from "./shared-options.js";

const manage = (): Promise<typeof import("../commands/routine.js")> => import("../commands/routine.js");
const findings = (): Promise<typeof import("../commands/findings.js")> => import("../commands/findings.js");

const AGENT = "its name in the config, or else its suite's";
const REASON = "why; its state shows it to those who may read content";

export function declareRoutines(program: Command, dispatch: Dispatch): void {
  declareRoutine(
    program.command("routine").description("run suites on a schedule, and watch them over time"),
    dispatch,
  );

  program
    .command("runs")
    .description("list what routines have run: pass rate, consistency, cost, time, version and models")
    .argument("[id]", "show one run, case by case")
    .option("--routine <name>", "only this routine's")
    .option("--suite <name>", "only this suite's")
    .option("--agent <name>", "only this agent's")
    .option("--since <time>", "a span such as 7d, or a date such as 2027-01-31 (in UTC)")
    .option("--limit <n>", "how many of the latest", number, 30)
    .action((id, flags) =>
      dispatch("runs", async (output) => (await import("../commands/runs.js")).runs(id, flags, output)),
    );

  program
    .command("findings")
    .description("list confirmed problems, or show one")
    .argument("[id]", "show this one, with every detector's numbers and the evidence; its start is enough")
    .addOption(new Option("--state <state>", "which to list").choices([...FINDING_STATES, "all"]).default("open"))
    .addOption(new Option("--kind <kind>", "only those of this kind").choices(FINDING_KINDS))
    .option("--agent <name>", "only this agent's")
    .option("--markdown <file>", "with an id: write it as Markdown, with what differs from its baseline")
    .action((id, flags) => dispatch("findings", async (output) => (await findings()).findings(id, flags, output)));

  program
    .command("resolve")
    .description("end a finding; if the problem is still there, the next two runs raise it again")
    .argument("<id>", "the finding; its start is enough")
    .requiredOption("--reason <text>", "why; the finding keeps it, for those who may read content")
    .addOption(
      new Option("--accept", "the agent as it is now sets the bar: the next run is the new baseline").conflicts("keep"),
    )
    .option("--keep", "an unused skill stays on purpose, and is not raised again until it changes")
    .action((id, flags) => dispatch("resolve", async (output) => (await findings()).resolve(id, flags, output)));

  const agent = program.command("agent").description("the kill switch for an agent's routines");
  agent
    .command("stop")
    .description("stop its run under way, and make its routines wait")
    .argument("<name>", AGENT)
    .option("--reason <text>", REASON)
    .action((name, flags) => dispatch("agent stop", async (output) => (await manage()).stop(name, flags, output)));
  agent
    .command("start")
    .description("let its routines go on")
    .argument("<name>", AGENT)
    .action((name) => dispatch("agent start", async (output) => (await manage()).start(name, output)));
}

function declareRoutine(routine: Command, dispatch: Dispatch): void {
  routine
    .command("run")
    .description("run routines now, or all that is due; exits with 5 for a finding, and 6 for a wait or no answer")
    .argument("[name...]", "the routines; where a server takes one, this waits for its result")
    .option("--due", "do once what serve would: routines, canaries, retention and notifications; for cron or CI")
    .option("--history-lasts", "in CI: .stillpass is kept from one job to the next")
    .action((names, flags) =>
      dispatch("routine run", async (output) => (await import("../commands/routine-run.js")).run(names, flags, output)),
    );
  routine
    .command("save")
    .description("add a routine from a file, or replace the saved one of its name")
    .requiredOption("-f, --file <file>", "one routine's keys, in YAML or JSON; its suites are loaded to check them")
    .action((flags) => dispatch("routine save", async (output) => (await manage()).save(flags, output)));
  routine
    .command("list")
    .description("list the routines, and what each waits for")
    .action(() => dispatch("routine list", async (output) => (await manage()).list(output)));
  routine
    .command("pause")
    .description("let the suite under way end, and start no run until it is resumed")
    .argument("<name>", "the routine")
    .option("--reason <text>", REASON)
    .action((name, flags) => dispatch("routine pause", async (output) => (await manage()).pause(name, flags, output)));
  const byName = {
    show: "show its state, baselines and latest runs",
    resume: "let a paused routine run again",
    remove: "remove a saved routine; its series and findings stay",
  };
  for (const verb of ["show", "resume", "remove"] as const) {
    routine
      .command(verb)
      .description(byName[verb])
      .argument("<name>", "the routine")
      .action((name) => dispatch(`routine ${verb}`, async (output) => (await manage())[verb](name, output)));
  }
}
