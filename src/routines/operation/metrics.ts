/** The history as Prometheus gauges. They are read from the database, so every server gives the same. */

import { listWorkers } from "../../fleet/registry.js";
import { agentsWithJobs } from "../../jobs/queries.js";
import type { Project } from "../../store/project.js";
import { FINDING_KINDS } from "../findings/finding.js";
import { listFindings } from "../findings/store.js";
import { listRuns, listWatched } from "../history/series.js";
import { listRoutines } from "../status.js";

type GaugeSample = [labels: Record<string, string>, value: number | null];
type Gauge = [name: string, help: string, samples: GaugeSample[]];

export async function metricsOf(project: Project): Promise<string> {
  const parts = await Promise.all(
    [ofRoutines, ofSeries, ofFindings, ofTraffic, ofWorkers].map((part) => part(project)),
  );
  return parts.flat().map(exposed).join("");
}

function gaugesOver<Item>(
  items: Item[],
  labels: (item: Item) => GaugeSample[0],
  gauges: [name: string, help: string, value: (item: Item) => number | null][],
): Gauge[] {
  return gauges.map(([name, help, value]) => [name, help, items.map((item) => [labels(item), value(item)])]);
}

async function ofRoutines(project: Project): Promise<Gauge[]> {
  return gaugesOver(await listRoutines(project), ({ name }) => ({ routine: name }), [
    [
      "routine_needs_attention",
      "1 while it is paused, waiting, failing or overdue.",
      (one) => Number(one.needsAttention),
    ],
    ["routine_last_run_timestamp_seconds", "When it last ran.", ({ lastAt }) => lastAt && lastAt / 1000],
    ["routine_spent_today_usd", "What it has spent since midnight UTC.", (one) => one.spentTodayUsd],
  ]);
}

async function ofSeries({ db }: Project): Promise<Gauge[]> {
  // The very latest may still be running.
  const recent = await Promise.all((await listWatched(db)).map((watched) => listRuns(db, { ...watched, limit: 3 })));
  const latest = recent.flatMap((runs) => runs.findLast(({ status }) => status === "complete") ?? []);
  return gaugesOver(latest, ({ agent, routine, suite }) => ({ agent, routine, suite }), [
    ["pass_ratio", "The pass rate of the latest complete run.", ({ passRate }) => passRate?.estimate ?? null],
    ["consistency_ratio", "Its consistency.", ({ consistency }) => consistency],
    ["attempt_cost_usd", "The mean cost of its attempts.", ({ usd }) => usd],
    ["attempt_duration_seconds", "The mean time of its attempts.", ({ seconds }) => seconds],
  ]);
}

async function ofFindings({ db }: Project): Promise<Gauge[]> {
  const open = await listFindings(db, { state: "open" });
  return gaugesOver([...FINDING_KINDS], (kind) => ({ kind }), [
    ["open_findings", "Findings that are open.", (kind) => open.filter((finding) => finding.kind === kind).length],
  ]);
}

async function ofTraffic({ db }: Project): Promise<Gauge[]> {
  const deliveries = await db
    .selectFrom("deliveries")
    .select(["destination", "state", db.fn.countAll<number>().as("count")])
    .groupBy(["destination", "state"])
    .execute();
  return [
    ...gaugesOver(await agentsWithJobs(db), ({ agent }) => ({ agent }), [
      ["jobs", "Production jobs in the history.", ({ jobs }) => jobs],
      ["last_job_timestamp_seconds", "When the latest job started.", ({ lastAt }) => lastAt / 1000],
    ]),
    ...gaugesOver(deliveries, ({ destination, state }) => ({ destination, state }), [
      ["notifications", "Notifications that are pending, sent or failed.", ({ count }) => count],
    ]),
  ];
}

async function ofWorkers({ db, engine }: Project): Promise<Gauge[]> {
  return gaugesOver(engine === "postgres" ? await listWorkers(db) : [], ({ id }) => ({ worker: id }), [
    ["worker_running_attempts", "The attempts that a live worker is running.", ({ running }) => running],
    ["worker_concurrency", "The most that it runs at once.", ({ concurrency }) => concurrency],
  ]);
}

/** What is unknown has no sample. */
function exposed([name, help, samples]: Gauge): string {
  const quoted = (text: string): string => `"${text.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const lines = samples.flatMap(([labels, value]) => {
    const pairs = Object.entries(labels).map(([label, text]) => `${label}=${quoted(text)}`);
    return value === null ? [] : `stillpass_${name}{${pairs.join()}} ${value}`;
  });
  return [`# HELP stillpass_${name} ${help}`, `# TYPE stillpass_${name} gauge`, ...lines, ""].join("\n");
}
