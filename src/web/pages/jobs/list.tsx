/** The list of jobs. Inputs and data subjects are shown only to those who may read content. */
import { describeFault, type Fault, StillpassError } from "../../../base/errors.js";
import { formatCount, formatSeconds, plural } from "../../../base/text.js";
import { readTime, timeWords } from "../../../base/time.js";
import { JOB_STATUSES, type JobHead, restrictionOf } from "../../../jobs/job.js";
import { agentsWithJobs, countJobs, findJob, type JobFilter, listJobs, previewsOf } from "../../../jobs/queries.js";
import { Badge, type Html, Notice } from "../../../report/html/parts.js";
import { Named, Table } from "../../../report/html/table.js";
import { name } from "../../../report/html/value.js";
import { dollars } from "../../../report/words.js";
import type { Project } from "../../../store/project.js";
import { may } from "../../../store/roles.js";
import { orFault } from "../../refusal.js";
import { type Asked, type Site, urlOf } from "../../site.js";
import { page } from "../layout.js";
import type { Filters } from "../lists.js";
import { Empty, FilterBar, NoneFits, PAGE_SIZE, Turns } from "../lists.js";

const TONES = { completed: "good", failed: "bad", incomplete: "warn" } as const;
const SPANS: [string, string][] = [
  ["", "Any time"],
  ["1h", "Last hour"],
  ["1d", "Last day"],
  ["7d", "Last 7 days"],
  ["30d", "Last 30 days"],
];

export async function jobsPage(site: Site, project: Project, asked: Asked, faults: Fault[]): Promise<string> {
  const { db } = project;
  const mayRead = may(project, "content");
  const { agent, status, since, q } = asked;
  const narrowed = {
    version: asked.version,
    tenant: asked.tenant,
    thread: asked.thread,
    subject: mayRead ? asked.subject : undefined,
  };
  const query = { agent, status, since, ...narrowed };
  const filter: JobFilter = {
    ...Object.fromEntries(Object.entries(query).filter(([, value]) => value)),
    since: readTime("The time", since || undefined, project.clock.now()),
  };
  const [, startedAt, id] = /^(\d{1,15})-([\da-f]{16})$/.exec(asked.after ?? "") ?? [];
  const after = id ? { id, startedAt: Number(startedAt) } : undefined;
  const sought = q?.trim() ? await orFault(() => findJob(db, q.trim())) : undefined;
  const found = sought
    ? StillpassError.is(sought)
      ? []
      : [sought]
    : await listJobs(db, filter, { limit: PAGE_SIZE + 1, after });
  const jobs = found.slice(0, PAGE_SIZE);
  const last = found.length > PAGE_SIZE ? jobs.at(-1) : undefined;
  const agents = await agentsWithJobs(db);
  const previews = await previewsOf(db, mayRead ? jobs : []);
  const all = agents.reduce((sum, one) => sum + one.jobs, 0);
  const total = (last || after) && Object.values(query).some(Boolean) ? await countJobs(db, filter) : all;
  const chips = Object.entries(narrowed).filter(([, value]) => value);
  const filters: Filters = {
    ...{ site, asked, path: "/jobs", noun: "job", search: "Search by job id or trace id", kept: narrowed },
    choices: {
      agent: ["Agent", [["", "Any agent"], ...agents.map((one) => one.agent)]],
      status: ["Status", [["", "Any status"], ...JOB_STATUSES]],
      since: ["Started", SPANS],
    },
  };

  return page(
    site,
    { heading: "Jobs", about: plural(all, "job"), area: "Jobs" },
    <main class="stack">
      {faults.map((fault) => (
        <Notice tone="warn" text={describeFault(fault)} />
      ))}
      {agents.length === 0 ? (
        <Empty title="No jobs yet">
          A job is one execution of an agent in production. Wrap yours in <code>record()</code>, send its traces to{" "}
          <code>stillpass serve</code>, or add some with <code>stillpass jobs import</code>.
        </Empty>
      ) : (
        <FilterBar {...filters} />
      )}
      {chips.length > 0 && (
        <p class="chips">
          {chips.map(([key, value]) => (
            <a class="chip" href={urlOf(site, "/jobs", { ...query, [key]: undefined })} title="Remove this filter">
              {`${key}: ${name(value ?? "")} ×`}
            </a>
          ))}
        </p>
      )}
      {jobs.length > 0 && <JobTable site={site} jobs={jobs} previews={mayRead ? previews : undefined} />}
      {jobs.length === 0 && agents.length > 0 && <NoneFits {...filters} />}
      {(last || after) && (
        <Turns
          back={["← Newest", after && urlOf(site, "/jobs", query)]}
          on={["Older →", last && urlOf(site, "/jobs", { ...query, after: `${last.startedAt}-${last.id}` })]}
        >
          {`${formatCount(jobs.length)} of ${plural(total, "job")}`}
        </Turns>
      )}
    </main>,
  );
}

export function Status({ job }: { job: JobHead }): Html {
  return <Badge tone={TONES[job.status]}>{job.status}</Badge>;
}

/** Without `previews` a job is named by its id, and is no link. */
export function JobTable(props: {
  site: Site;
  jobs: JobHead[];
  previews?: Map<string, string>;
  current?: string;
}): Html {
  const { site, jobs, previews, current } = props;
  const rows = jobs.map((job) => [
    <Named facts={[previews && job.id, job.agent, job.version, job.tenant]}>
      {previews ? (
        <a href={urlOf(site, `/jobs/${job.id}`)} aria-current={job.id === current ? "page" : undefined}>
          {name(previews.get(job.id) ?? "") || "(no input captured)"}
        </a>
      ) : (
        job.id
      )}
    </Named>,
    [<Status job={job} />, " ", restrictionOf(job) && <Badge>restricted</Badge>],
    job.toolCalls === null ? "unknown" : formatCount(job.toolCalls),
    dollars(job.usd),
    formatSeconds(job.seconds),
    timeWords(job.startedAt),
  ]);
  return <Table kind="list jobs" titles={["Job", "Status", "Tool calls", "Cost", "Took", "Started"]} rows={rows} />;
}
