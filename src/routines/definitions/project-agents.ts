/** The project's agents as they are defined today. One that does not load hides none of the others. */
import { type Fault, StillpassError } from "../../base/errors.js";
import { configAgent, discover, type LoadedSuite, loadSuite, releaseHosts, Workspace } from "../../loader/index.js";
import type { Project } from "../../store/project.js";
import type { AgentSpec } from "../../suite/manifest.js";
import { agentOf } from "../history/series.js";

export interface ProjectAgent {
  agent: string;
  spec: AgentSpec;
  /** Missing for an agent of the config that no suite runs. */
  suite?: LoadedSuite;
}

/** The work's result. Faults that are the user's to fix go to `faults` instead. */
export async function ignoringLoadErrors<Result>(faults: Fault[], work: Promise<Result>): Promise<Result | undefined> {
  return work.catch((thrown) => {
    if (!StillpassError.is(thrown)) throw thrown;
    faults.push(...thrown.faults);
    return undefined;
  });
}

/** An agent is there once for each of its suites. No model is called. */
export async function readProjectAgents(
  { root, config }: Project,
  workspace: Workspace,
  faults: Fault[],
): Promise<ProjectAgent[]> {
  const members: ProjectAgent[] = [];
  for (const file of (await ignoringLoadErrors(faults, discover(workspace, root))) ?? []) {
    const suite = await ignoringLoadErrors(faults, loadSuite(workspace, file, { root, mayCall: false }));
    if (!suite) continue;
    releaseHosts(suite);
    members.push({ agent: agentOf(suite.spec), spec: suite.spec.agent, suite });
  }
  for (const agent of Object.keys(config.agents).filter((name) => !members.some((one) => one.agent === name))) {
    const spec = await ignoringLoadErrors(faults, configAgent(workspace, config, agent));
    if (spec) members.push({ agent, spec });
  }
  return members;
}

export async function currentProjectAgents(project: Project, faults: Fault[]): Promise<ProjectAgent[]> {
  const workspace = await Workspace.open({});
  return readProjectAgents(project, workspace, faults).finally(() => workspace.close());
}
