/** One job: what happened, and beside it whose it is. */

import { StillpassError } from "../../../base/errors.js";
import { formatSeconds, plural } from "../../../base/text.js";
import { timeWords } from "../../../base/time.js";
import { NAMES } from "../../../jobs/identity.js";
import type { Job } from "../../../jobs/job.js";
import { sourceJobOf } from "../../../jobs/keep/source-job.js";
import { type JobScore, listJobs, previewsOf, scoresOf } from "../../../jobs/queries.js";
import { callWords, factsOf, feedbackWords } from "../../../jobs/text.js";
import { dotted, type Fact, Facts, type Html, Notice, Section, Sign } from "../../../report/html/components.js";
import { tokenWords } from "../../../report/html/cost-and-time.js";
import { Timeline } from "../../../report/html/timeline.js";
import { Data, name, Prose } from "../../../report/html/value.js";
import { dollars } from "../../../report/text/figures.js";
import type { Project } from "../../../store/project.js";
import { orFault } from "../../server/http-error.js";
import { type SiteInfo, urlOf } from "../../site.js";
import { page } from "../layout.js";
import { JobTable, Status } from "./list.js";

const MAX_OF_THREAD = 20;

export async function jobPage(site: SiteInfo, project: Project, job: Job): Promise<string> {
  const { db } = project;
  const { id, agent, tenant, thread, status, input, output, error, history, trace } = job;
  const turns = thread === null ? [] : await listJobs(db, { agent, thread, tenant }, { limit: MAX_OF_THREAD });
  const [previews, scores] = [await previewsOf(db, turns), await scoresOf(db, id)];
  const origin = await orFault(() => sourceJobOf(project, id));
  return page(
    site,
    { heading: agent, about: dotted([`job ${id}`, timeWords(job.startedAt)]), title: `Job ${id}`, area: "Jobs" },
    <main class="queue job">
      <div class="stack">
        <h2 class="title">
          Job {id} <Status job={job} />
        </h2>
        {error !== undefined && <Notice tone="bad" text={error || "It ended in an error without a message."} />}
        {status === "incomplete" && (
          <Notice tone="warn" text="Nothing shows how it ended: it was cut off, or its last spans have not arrived." />
        )}
        {scores.length > 0 && <Verdicts scores={scores} />}
        {history && (
          <details class="more">
            <summary>{plural(history.length, "earlier turn")}</summary>
            <Timeline turns={history} trace={null} />
          </details>
        )}
        {job.partial && <Notice tone="warn" text="The trace is partial: the job may have made calls that it lacks." />}
        {!trace && !job.partial && <Notice text="The steps are unknown: no model call or traced step was observed." />}
        {input === undefined && output === undefined && <Notice text="Its input and its answer were not captured." />}
        <Timeline turns={[{ input, output }]} trace={trace} />
        {turns.length > 1 && (
          <Section id="thread" title={turns.length < MAX_OF_THREAD ? "Its thread" : "The latest of its thread"}>
            <JobTable site={site} jobs={turns.reverse()} previews={previews} current={id} />
          </Section>
        )}
      </div>
      <About site={site} job={job} whyNotKept={StillpassError.is(origin) ? origin.faults[0]?.message : undefined} />
    </main>,
  );
}

function About({ site, job, whyNotKept }: { site: SiteInfo; job: Job; whyNotKept?: string }): Html {
  const facts = factsOf(job).map(([label, value]): Fact => {
    const key = NAMES.find((filter) => filter === label.toLowerCase());
    return [
      label,
      key ? <a href={urlOf(site, "/jobs", { [key]: job[key] ?? undefined })}>{name(value)}</a> : name(value),
    ];
  });
  const figures: Fact[] = [
    ["Started", timeWords(job.startedAt)],
    ["Took", formatSeconds(job.seconds)],
    ["Cost", dollars(job.usd)],
    ["Calls", callWords(job)],
    ["Tokens", tokenWords(job).replace(/ ?tokens ?/, "")],
    ["Feedback", job.feedback && <Prose value={feedbackWords(job) ?? ""} />],
    ["Context", Object.keys(job.context).length > 0 && <Data value={job.context} />],
  ];
  return (
    <aside class="card padded" aria-label="About this job">
      {whyNotKept ? (
        <small>It cannot be kept as a case. {name(whyNotKept)}</small>
      ) : (
        <a class="button primary" href={urlOf(site, `/jobs/${job.id}/keep`)}>
          Keep as a case…
        </a>
      )}
      <Facts facts={[...facts, ...figures]} />
    </aside>
  );
}

function Verdicts({ scores }: { scores: JobScore[] }): Html {
  return (
    <ul class="checks card">
      {scores.map(({ judge, passed, reason, at }) => {
        const status = passed ? "passed" : "failed";
        return (
          <li class={status}>
            <Sign status={status} />
            <div>
              <p>
                <b>{name(judge)}</b> <small>{dotted([status, timeWords(at)])}</small>
              </p>
              <Prose value={reason} />
            </div>
          </li>
        );
      })}
    </ul>
  );
}
