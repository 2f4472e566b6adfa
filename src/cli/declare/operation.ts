import { type Command, InvalidArgumentError } from "commander";
import { ROLES } from "../../store/roles.js";
import { type Dispatch, number } from "./shared-options.js";

function roles(list: string, earlier: string[] = []): string[] {
  const given = list.split(",").map((role) => role.trim().toLowerCase());
  if (given.every((role) => Object.hasOwn(ROLES, role))) return [...earlier, ...given];
  throw new InvalidArgumentError(`The roles are ${Object.keys(ROLES).join(", ")}.`);
}

function withPeriod(command: Command): Command {
  return command
    .option("--since <time>", "a span such as 30d, or a date such as 2027-01-31 (in UTC)")
    .option("--until <time>", "up to this time, and not including it");
}

export function declareOperation(program: Command, dispatch: Dispatch): void {
  program
    .command("serve")
    .description("run routines, take in jobs and traces, and serve the console")
    .option("--host <address>", "where to listen; beyond loopback it needs tokens", "127.0.0.1")
    .option("--port <n>", "the port; 0 takes a free one", "4318")
    .action((flags) =>
      dispatch("serve", async (output) => (await import("../commands/serve.js")).serve(flags, output)),
    );

  program
    .command("doctor")
    .description("say what needs attention: routines, canaries, workers, findings, notifications and the disk")
    .option("--send-test", "also send a test message to each destination of notifications")
    .option("--fail", "exit with 5 when a finding is open, and with 6 when something else needs attention")
    .action((flags) =>
      dispatch("doctor", async (output) => (await import("../commands/doctor.js")).doctor(flags, output)),
    );

  program
    .command("prune")
    .description(
      "remove old runs and searches, except those that baselines, comparisons, labels, findings and holds need",
    )
    .option("--older-than <time>", "a span such as 30d, or a date such as 2027-01-31 (in UTC)")
    .option("--keep <n>", "keep this many of each suite's latest runs, however old", number)
    .option("--suite <name>", "only this suite's runs")
    .option("--unfinished", "also remove runs that could be resumed")
    .option("--dry-run", "say what would be removed, and remove nothing")
    .action((flags) =>
      dispatch("prune", async (output) => (await import("../commands/prune.js")).prune(flags, output)),
    );

  withPeriod(program.command("audit"))
    .description("list who did what, and when")
    .option("--action <action>", "such as finding.resolved, or finding for all of those")
    .option("--actor <name>", "only what they did")
    .option("--target <id>", "only what was done to this")
    .option("--all", "list every entry, not only the latest 50")
    .action((flags) =>
      dispatch("audit", async (output) => (await import("../commands/audit.js")).audit(flags, output)),
    );

  withPeriod(program.command("evidence"))
    .description("write comparisons, findings, runs and audit entries to a folder, with checksums")
    .argument("<folder>", "a new or empty one")
    .option("--verify", "check a bundle that is in the folder, and write nothing")
    .action((folder, flags) =>
      dispatch("evidence", async (output) => (await import("../commands/evidence.js")).evidence(folder, flags, output)),
    );

  program
    .command("history")
    .description("look after the history's database")
    .command("move")
    .description("move the embedded history into the config's PostgreSQL database")
    .action(() => dispatch("history move", async (output) => (await import("../commands/history.js")).move(output)));

  const tokens = (): Promise<typeof import("../commands/token.js")> => import("../commands/token.js");
  const token = program.command("token").description("give a team's people and programs access to serve");
  token
    .command("create")
    .description("make a token, and print it once")
    .argument("<name>", "whose it is; the audit log names it")
    .requiredOption("--role <role>", "what it may do; may be repeated", roles)
    .addHelpText(
      "after",
      ["\nRoles:", ...Object.entries(ROLES).map(([role, may]) => `  ${role.padEnd(12)}${may}`)].join("\n"),
    )
    .action((name, flags) => dispatch("token create", async (output) => (await tokens()).create(name, flags, output)));
  token
    .command("list")
    .description("list the tokens, without their secrets")
    .action(() => dispatch("token list", async (output) => (await tokens()).list(output)));
  token
    .command("revoke")
    .description("end a token's access at once, in signed-in browsers too")
    .argument("<name>", "the token's")
    .action((name) => dispatch("token revoke", async (output) => (await tokens()).revoke(name, output)));
}
