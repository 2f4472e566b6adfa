import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { asText, stringifyJson } from "../../../base/json.js";
import type { CommandSpec } from "../../../suite/manifest.js";
import { Troubled } from "../attempt/context.js";
import type { Link } from "../connection.js";
import type { AgentDriver } from "../prepare-suite.js";
import { attemptVariables, describeExit, outputOf, runCommand } from "../programs/commands.js";
import { answerText } from "./bytes.js";
import { turnFacts } from "./turn-context.js";

/** One process a turn. Its `env` is already among the host's variables. */
export function oneShotAgent(spec: CommandSpec, link: Link): AgentDriver {
  return {
    async call(input, call, attempt) {
      const turnFile = join(link.start.scratch, `turn-${attempt.order.id}.json`);
      attempt.cleanups.push(() => rm(turnFile, { force: true }));
      await writeFile(turnFile, stringifyJson({ input, ...turnFacts(call, call.dir) }));
      const env = { ...attemptVariables(attempt, link), STILLPASS_TURN: turnFile };
      const result = await runCommand(spec, attempt, link, { stdin: asText(input), env });
      if (result.failure !== undefined)
        throw new Troubled({ status: "failed", reason: describeExit(result.failure, result.stderr) });
      return outputOf(result, answerText);
    },
  };
}
