import type { Fault } from "../../base/errors.js";
import { formatCount } from "../../base/text.js";
import { escapeControls, table } from "../../report/terminal/styles.js";
import { UNUSED_DAYS } from "../../routines/unused-skills/assess.js";
import { type SweptSkill, sweepSkills } from "../../routines/unused-skills/sweep.js";
import { withProject } from "../../store/project.js";
import { sendNoticesNow } from "../notices.js";
import type { CommandOutcome, Output } from "../output.js";

const STATES: Record<SweptSkill["state"], string> = {
  read: "read",
  unused: "unused",
  "too-early": `not watched for ${UNUSED_DAYS} days yet`,
  unknown: "unknown: an agent has no traced job",
};

export function skills(output: Output): Promise<CommandOutcome> {
  return withProject(process.cwd(), async (project) => {
    const warnings: Fault[] = [];
    const swept = await sweepSkills(project, warnings);
    const rows = swept.map(({ skill, agents, reads, observed, indexChars, state, finding }) => [
      escapeControls(skill),
      escapeControls(agents.join(", ")),
      formatCount(indexChars),
      observed > 0 ? `${formatCount(reads)} of ${formatCount(observed)}` : "unknown",
      output.styler(finding?.state === "open" ? "yellow" : undefined, STATES[state]),
      finding ? `${finding.id} ${finding.state}` : "",
    ]);
    const titles = ["skill", "agents", "characters", `jobs that read it in ${UNUSED_DAYS} days`, "state", "finding"];
    output.print(
      rows.length > 0 ? table([titles, ...rows]) : ["No agent lists a skill. Name its folder under `skills`."],
    );
    for (const warning of warnings) output.warn(warning);
    await sendNoticesNow(project, output);
    return { result: swept };
  });
}
