import type { Command } from "commander";
import { type Dispatch, number, withEnvironment } from "./shared-options.js";

export function declareCanary(program: Command, dispatch: Dispatch): void {
  const canary = program.command("canary").description("watch pinned models for a change behind their name");
  const commands = (): Promise<typeof import("../commands/canary.js")> => import("../commands/canary.js");

  canary
    .command("run")
    .description("check canaries now, or take their first reference; exits with 5 for a change, and 6 for no answer")
    .argument("[name...]", "default: every canary of the config")
    .action((names) => dispatch("canary run", async (output) => (await commands()).runCanaries(names, output)));

  canary
    .command("list")
    .description("list the canaries and their state")
    .action(() => dispatch("canary list", async (output) => (await commands()).printCanaries(output)));

  canary
    .command("show")
    .description("show a canary's latest checks, or one check")
    .argument("<name or check>", "a canary, or the id of a check")
    .action((name) => dispatch("canary show", async (output) => (await commands()).showCanary(name, output)));

  canary
    .command("reset")
    .description("accept the model as it answers now: the next check takes a new reference")
    .argument("<name>", "the canary")
    .action((name) => dispatch("canary reset", async (output) => (await commands()).reset(name, output)));

  withEnvironment(program.command("anchors"))
    .description(
      "judge labelled attempts again, to tell whether a judge has moved; exits with 5 if so, and 6 for no answer",
    )
    .argument("[suite...]", "files or names (default: every suite)")
    .option("--budget <usd>", "the most to spend, in USD", number, 1)
    .action((suites, flags) =>
      dispatch("anchors", async (output) => (await import("../commands/anchors.js")).anchors(suites, flags, output)),
    );

  program
    .command("skills")
    .description("show which skills production jobs read, and raise findings for the unused")
    .action(() => dispatch("skills", async (output) => (await import("../commands/skills.js")).skills(output)));
}
