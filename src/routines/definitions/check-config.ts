/** What would keep the config's routines and canaries from running. It opens no history, and calls no model. */
import type { Fault } from "../../base/errors.js";
import type { Workspace } from "../../loader/index.js";
import type { Project } from "../../store/project.js";
import { canariesOf } from "../canary/canary.js";
import { upstreamsFor } from "../canary/provider.js";
import { checkRoutine } from "../run/local-environment.js";
import { ignoringLoadErrors } from "./project-agents.js";

/** @param known Faults of the suites themselves, which are not told again for each routine. */
export async function scheduledFaults(
  project: Pick<Project, "root" | "config">,
  workspace: Workspace,
  known: Fault[],
): Promise<Fault[]> {
  const { config } = project;
  const found: Fault[] = [];
  const attempt = async (who: string, check: Promise<unknown>): Promise<void> => {
    const faults: Fault[] = [];
    await ignoringLoadErrors(faults, check);
    for (const fault of faults) {
      if (known.some(({ file, message }) => file === fault.file && message === fault.message)) continue;
      found.push({ ...fault, file: fault.file ?? config.file, message: `${who} cannot run. ${fault.message}` });
    }
  };
  for (const routine of config.routines ?? [])
    await attempt(`The routine "${routine.name}"`, checkRoutine(project, routine));
  for (const canary of canariesOf(config))
    await attempt(`The canary "${canary.name}"`, upstreamsFor(project, canary, workspace, false));
  return found;
}
