import { atOnce } from "../../base/stepwise.js";
import { knownAgents, unknownName } from "../../routines/definitions/known-agents.js";
import { explainFinding } from "../../routines/findings/explanation.js";
import type { Finding } from "../../routines/findings/finding.js";
import { type Resolution, resolveFinding } from "../../routines/findings/resolve.js";
import { listFindings, readFinding } from "../../routines/findings/store.js";
import { findingLines, findingPage } from "../../routines/terminal.js";
import { withProject } from "../../store/project.js";
import { sendNoticesNow } from "../notices.js";
import type { CommandOutcome, Output } from "../output.js";

interface FindingsFlags extends Partial<Pick<Finding, "kind" | "agent">> {
  state: Finding["state"] | "all";
}

export function findings(
  id: string | undefined,
  { state, kind, agent }: FindingsFlags,
  output: Output,
): Promise<CommandOutcome> {
  return withProject(process.cwd(), async (project) => {
    const { db } = project;
    if (id !== undefined) {
      const finding = await readFinding(db, id);
      const explanation = await explainFinding(project, finding, atOnce);
      output.print(findingPage(finding, output.styler, explanation));
      return { result: { ...finding, explanation } };
    }
    const found = await listFindings(db, { state: state === "all" ? undefined : state, kind, agent });
    if (agent !== undefined)
      for (const fault of unknownName("agent", agent, await knownAgents(project))) output.warn(fault);
    const none = state === "all" ? "No findings." : `No ${state} findings.`;
    output.print(found.length > 0 ? found.flatMap((finding) => findingLines(finding, output.styler)) : [none]);
    return { result: found };
  });
}

export function resolve(id: string, resolution: Resolution, output: Output): Promise<CommandOutcome> {
  return withProject(process.cwd(), async (project) => {
    const finding = await resolveFinding(project, id, resolution);
    const ended = (await listFindings(project.db)).filter((other) => other.resolution?.at === finding.resolution?.at);
    output.print(ended.flatMap((one) => findingLines(one, output.styler)));
    if (resolution.accept) {
      output.print([
        `The next run makes the new baseline, and is due now. Without a server: stillpass routine run --due`,
      ]);
    }
    await sendNoticesNow(project, output);
    return { result: finding };
  });
}
