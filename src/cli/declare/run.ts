import { type Command, Option } from "commander";
import { FORMATS } from "../../report/formats.js";
import {
  collect,
  type Dispatch,
  htmlOption,
  nodesOption,
  number,
  ruleOption,
  withCaseFilter,
  withEnvironment,
} from "./shared-options.js";

const SUITES = "suites by name, file or folder (default: all)";
const RUNS = "a file, a folder of <suite>.json, a run's id, or last";
const NO_FAIL = "exit with 0, not 5, when a gate or a threshold says worse; no answer still exits with 6";
const LIST_ALL = "list every case (default: above 60 cases, only those that need a look)";

export function declareRunning(program: Command, dispatch: Dispatch): void {
  program
    .command("init")
    .description("write a first suite that runs without a key, or a workflow for CI")
    .addOption(
      new Option(
        "--language <language>",
        "of the agent (default: python beside a pyproject.toml or requirements.txt and no tsconfig.json, else typescript)",
      ).choices(["typescript", "python"]),
    )
    .option("--ci", "in place of a suite, write a GitHub workflow that gates pull requests, fitted to this project")
    .action((flags) => dispatch("init", async (output) => (await import("../commands/init.js")).init(flags, output)));

  program
    .command("import")
    .description("write a suite beside a promptfoo config, and list what could not be carried over")
    .argument("[config]", "a promptfoo config in YAML or JSON", "promptfooconfig.yaml")
    .action((config) =>
      dispatch("import", async (output) => (await import("../commands/import.js")).importConfig(config, output)),
    );

  const check = program
    .command("check")
    .description("validate suites and the config, without a model call")
    .argument("[suite...]", SUITES);
  withEnvironment(check)
    .option("--warnings-as-errors", "exit with 3 on a warning")
    .action((suites, flags) =>
      dispatch("check", async (output) => (await import("../commands/check.js")).check(suites, flags, output)),
    );

  declareRun(program, dispatch);

  const score = program
    .command("score")
    .description("apply today's checks to a stored run, without running the agent")
    .argument("[run]", "a file, a run's id, or last", "last")
    .option("--budget <usd>", "the most that judges may spend (default: no limit)", number)
    .option("--concurrency <n>", "attempts at once (default: the suite's, or 8)", number);
  withEnvironment(score, "the run's")
    .option("--no-fail", "exit with 0, not 5, under the suite's threshold")
    .option("--report <path>", "write the new run as JSON to this file, or to <suite>.json in this folder");
  withReportFiles(score).action((run, flags) =>
    dispatch("score", async (output) => (await import("../commands/run.js")).score(run, flags, output)),
  );

  const show = program
    .command("show")
    .description("print a stored run, or the traces of some of its cases")
    .argument("[run]", RUNS, "last")
    .option(
      "--case <name>",
      "print this case's attempts with their traces; * stands for any text; may be repeated",
      collect,
    )
    .option("--all", LIST_ALL)
    .option("--baseline <run>", "for --html: where a gate's baseline is, if not among this project's runs");
  withReportFiles(show).action((run, flags) =>
    dispatch("show", async (output) => (await import("../commands/show.js")).show(run, flags, output)),
  );

  const diff = program
    .command("diff")
    .description("gate one stored run against another, without a model call")
    .argument("<baseline>", `the earlier run: ${RUNS}, the newest whole run that no gate made`)
    .argument("[run]", `the later run, whose settings count: ${RUNS}`, "last")
    .addOption(ruleOption("that of a gate's run, or sequential"))
    .option("--no-fail", NO_FAIL)
    .option("--all", LIST_ALL);
  withReportFiles(diff).action((baseline, run, flags) =>
    dispatch("diff", async (output) => (await import("../commands/diff.js")).diff(baseline, run, flags, output)),
  );

  program
    .command("plan")
    .description("say what a gate against a baseline can detect and will cost, without a model call")
    .argument("[baseline]", RUNS, "last")
    .addOption(ruleOption("sequential"))
    .option("--changed", "also say how much of the suite a change to each tool would touch, and what that costs")
    .option("--repeats <k>", "the gate's attempts a case (default: the baseline's)", number)
    .option("--concurrency <n>", "the gate's attempts at once (default: the baseline's)", number)
    .action((baseline, flags) =>
      dispatch("plan", async (output) => (await import("../commands/plan.js")).plan(baseline, flags, output)),
    );
}

function declareRun(program: Command, dispatch: Dispatch): void {
  const run = program
    .command("run")
    .description("run suites, print their results and store them")
    .argument("[suite...]", SUITES);

  withEnvironment(withCaseFilter(run))
    .option("--repeats <k>", "attempts a case (default: the suite's, or 3)", number)
    .option("--concurrency <n>", "attempts at once (default: the suite's, or 8)", number)
    .option("--budget <usd>", "the most to spend on model calls, over all suites (default: no limit)", number)
    .option("--resume [run]", "go on with a run that stopped, keeping its attempts and options (default: the last)")
    .option("--watch", "rerun what a saved file affects; what could cost money waits for Enter, or a --budget")
    .addOption(nodesOption());

  run
    .optionsGroup("Gating:")
    .option("--baseline <run>", `exit with 5 if worse than this: ${RUNS}, the newest whole run that no gate made`)
    .option("--changed", "reuse the baseline's replies to the same requests, and pay only for what the change touches")
    .option("--reuse <run>", "make a baseline with this earlier one's replies to the same requests")
    .option("--max-reply-age <days>", "reuse no older reply (default: 8)", number)
    .addOption(ruleOption("sequential"))
    .option("--why", "after a red gate, find and confirm its cause with what is left of --budget")
    .option("--no-fail", NO_FAIL);

  run
    .optionsGroup("Reports:")
    .option("--report <path>", "write the run as JSON, for a baseline, to this file or to <suite>.json in this folder");
  withReportFiles(run);

  run
    .optionsGroup("Replay and robustness:")
    .option("--record [folder]", "keep every model call for --replay (default: in cassettes/ beside each suite)")
    .option("--replay [folder]", "answer every model call from what --record kept, with no key and no network")
    .option("--chaos <rate>", "fail this share of the agent's model calls on purpose, such as 0.2", number)
    .option("--chaos-seed <n>", "the same seed gives the same faults", number)
    .option(
      "--chaos-failures <kinds>",
      "of rate-limited, timeout and truncated-response, with commas (default: all)",
      (list) => list.split(",").map((kind) => kind.trim()),
    )
    .option("--metamorphic", "also run each case's variants, and hold them to the same tools and expect")
    .option("--shadow", "answer tools that may write from a stub, in place of running them")
    .option("--allow-unobserved", "shadow an agent that the gateway cannot see, although its tools then really run");

  run.action((suites, flags) =>
    dispatch("run", async (output) =>
      flags.watch
        ? (await import("../commands/watch.js")).watch(suites, { ...program.opts(), ...flags }, output)
        : (await import("../commands/run.js")).run(suites, flags, output),
    ),
  );
}

function withReportFiles(command: Command): Command {
  command.addOption(htmlOption());
  for (const [name, { holds }] of Object.entries(FORMATS)) command.option(`--${name} <file>`, `write ${holds}`);
  return command;
}
