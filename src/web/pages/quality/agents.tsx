/** Every agent at a glance. */
import { plural } from "../../../base/text.js";
import { timeWords } from "../../../base/time.js";
import { Badge } from "../../../report/html/components.js";
import { Named, Table } from "../../../report/html/table.js";
import { name } from "../../../report/html/value.js";
import { listCanaries } from "../../../routines/canary/state.js";
import { knownAgents } from "../../../routines/definitions/known-agents.js";
import { listFindings } from "../../../routines/findings/store.js";
import { listRuns, listWatched } from "../../../routines/history/series.js";
import { listStops } from "../../../routines/schedule/kill-switch.js";
import { listRoutines } from "../../../routines/status.js";
import type { Project } from "../../../store/project.js";
import { type PageRequest, type SiteInfo, urlOf } from "../../site.js";
import { page } from "../layout.js";
import { Empty, Pager, paged } from "../list-parts.js";
import { agentUrl } from "./links.js";
import { Canaries, Routines } from "./monitors.js";
import { Outcome, PassRate } from "./series.js";
import { Sparkline } from "./time-chart.js";

const LATEST_RUNS = 30;

export async function agentsPage(site: SiteInfo, project: Project, asked: PageRequest): Promise<string> {
  const { db } = project;
  const [agents, watched, open, stops] = await Promise.all([
    knownAgents(project),
    listWatched(db),
    listFindings(db, { state: "open" }),
    listStops(db),
  ]);
  const shown = paged<{ agent: string; routine?: string; suite?: string }>(
    [
      ...agents.flatMap((agent) => watched.filter((series) => series.agent === agent)),
      ...agents.filter((agent) => !watched.some((series) => series.agent === agent)).map((agent) => ({ agent })),
    ],
    asked.page,
  );
  const rows = shown.items.map(async ({ agent, routine, suite }) => {
    const runs = routine ? await listRuns(db, { agent, routine, suite, limit: LATEST_RUNS }) : [];
    const whole = runs.filter(({ status }) => status === "complete");
    const [last, scored] = [runs.at(-1), whole.at(-1)];
    const findings = open.filter(
      (finding) => finding.agent === agent && (!suite || (finding.suite ?? suite) === suite),
    );
    return [
      <Named facts={routine ? [suite !== agent && suite, routine] : ["no routine has run it"]}>
        <a href={agentUrl(site, agent, { routine, suite })}>{name(agent)}</a>{" "}
        {stops.some((stop) => stop.agent === agent) && <Badge tone="warn">stopped</Badge>}
      </Named>,
      last && <Outcome run={last} />,
      scored && <PassRate run={scored} />,
      whole.length > 1 && <Sparkline rates={whole.flatMap(({ passRate }) => passRate?.estimate ?? [])} />,
      findings.length > 0 && (
        <a href={urlOf(site, "/findings", { agent })}>{plural(findings.length, "open finding")}</a>
      ),
      last && timeWords(last.startedAt),
    ];
  });
  const titles = ["Agent", "Last run", "Pass rate", `Last ${LATEST_RUNS} runs`, "Findings", "Started"];
  return page(
    site,
    { heading: "Agents", about: plural(agents.length, "agent"), area: "Agents" },
    <main class="stack quality">
      {agents.length === 0 ? (
        <Empty title="No agent is watched yet">
          Add <code>routines</code> to the config, and start <code>stillpass serve</code>.
        </Empty>
      ) : (
        <Table kind="list" titles={titles} rows={await Promise.all(rows)} />
      )}
      <Pager of={shown} noun="rows" to={(number) => urlOf(site, "/agents", { page: number })} />
      <Routines site={site} routines={await listRoutines(project)} />
      <Canaries site={site} canaries={await listCanaries(project)} />
    </main>,
  );
}
