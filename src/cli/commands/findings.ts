import { usageError } from "../../base/errors.js";
import { writeWhole } from "../../base/files.js";
import { atOnce } from "../../base/stepwise.js";
import { knownAgents, unknownName } from "../../routines/definitions/known-agents.js";
import { explainFinding } from "../../routines/findings/explanation.js";
import type { Finding } from "../../routines/findings/finding.js";
import { type Resolution, resolveFinding } from "../../routines/findings/resolve.js";
import { listFindings, readFinding } from "../../routines/findings/store.js";
import { findingMarkdown } from "../../routines/markdown.js";
import { findingLines, findingPage } from "../../routines/terminal.js";
import { withProject } from "../../store/project.js";
import { sendNoticesNow } from "../notices.js";
import type { CommandOutcome, Output } from "../output.js";
import { reportFiles } from "../reports.js";

interface FindingsFlags extends Partial<Pick<Finding, "kind" | "agent">> {
  state: Finding["state"] | "all";
  markdown?: string;
}

export async function findings(
  id: string | undefined,
  { state, kind, agent, markdown }: FindingsFlags,
  output: Output,
): Promise<CommandOutcome> {
  if (markdown !== undefined && id === undefined)
    throw usageError("usage.missing-argument", "--markdown needs a finding's id.");
  const created = (await reportFiles({ markdown })).map(({ path }) => path);
  return withProject(process.cwd(), async (project) => {
    const { db } = project;
    if (id !== undefined) {
      const finding = await readFinding(db, id);
      const explanation = await explainFinding(project, finding, atOnce);
      output.print(findingPage(finding, output.styler, explanation));
      for (const path of created) writeWhole(path, findingMarkdown(finding, explanation));
      return { result: { ...finding, explanation }, created };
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
