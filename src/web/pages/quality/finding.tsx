/** One finding, with its evidence and the form that resolves it. */

import type { Child } from "hono/jsx";
import { plural } from "../../../base/text.js";
import { timeWords } from "../../../base/time.js";
import { Badge, dotted, Facts, type Html, Notice, Section, Some } from "../../../report/html/components.js";
import { ExplanationSections } from "../../../report/html/explanation.js";
import { Named, Table } from "../../../report/html/table.js";
import { name } from "../../../report/html/value.js";
import { oneLine } from "../../../report/terminal/styles.js";
import { listAnchorChecks } from "../../../routines/anchors/history.js";
import { anchorWords } from "../../../routines/anchors/text.js";
import { listChecks } from "../../../routines/canary/history.js";
import { checkWords } from "../../../routines/canary/text.js";
import { explainFinding } from "../../../routines/findings/explanation.js";
import type { Finding, FindingEvidence } from "../../../routines/findings/finding.js";
import { canAccept } from "../../../routines/findings/resolve.js";
import { readFinding } from "../../../routines/findings/store.js";
import { findRun, versionWords } from "../../../routines/history/series.js";
import type { Project } from "../../../store/project.js";
import { may } from "../../../store/roles.js";
import type { Db } from "../../../store/schema.js";
import { yieldToEventLoop } from "../../server/yielding.js";
import { namedCaseUrl, type SiteInfo } from "../../site.js";
import { Field, Hidden } from "../forms.js";
import { page } from "../layout.js";
import { KINDS, toneOf } from "./findings.js";
import { agentUrl, findingUrl, runUrl } from "./links.js";
import { AllReadings } from "./readings.js";
import { Outcome, PassRate, RunLink } from "./series.js";

/** Why the form was not taken, and what had been typed into it. */
export interface Refused {
  why: string;
  reason: string;
}

export async function findingPage(
  site: SiteInfo,
  project: Project,
  finding: Finding,
  refused?: Refused,
): Promise<string> {
  const { db } = project;
  const { id, kind, state, agent, routine, suite, owner, cause, readings, resolution } = finding;
  const readsContent = may(site.viewer, "content");
  const cases = readsContent ? finding.cases : undefined;
  const latestRun = finding.evidence.findLast(({ type, id }) => type === "run" && runUrl(site, id))?.id;
  const caseUrl = (caseName: string): string | undefined => latestRun && namedCaseUrl(site, latestRun, caseName);
  const evidence = (await Promise.all(finding.evidence.map((one) => cellsOf(site, db, agent, one)))).filter(
    (cells) => !!cells,
  );
  const explanation = readsContent ? await explainFinding(project, finding, yieldToEventLoop) : undefined;
  const ended =
    resolution && `${state === "kept" ? "Kept" : "Resolved"} by ${resolution.actor}, ${timeWords(resolution.at)}`;
  return page(
    site,
    { heading: `Finding ${id}`, about: dotted([agent, state]), area: "Findings" },
    <main class="stack narrow quality">
      {refused && (
        <section class="card padded refused bad" role="alert">
          <h3>Nothing was changed</h3>
          <Notice tone="bad" text={refused.why} />
          {state !== "open" && refused.reason && <p class="about">Your reason was: {oneLine(refused.reason, 2000)}</p>}
        </section>
      )}
      <section class={`card padded finding ${toneOf(finding) ?? ""}`}>
        <h2 class="title">
          {KINDS[kind]} {state !== "open" && <Badge tone="good">{state}</Badge>}
        </h2>
        <p>{oneLine(finding.summary, 2000)}</p>
        <Facts
          facts={[
            ["Agent", <a href={agentUrl(site, agent, { routine, suite })}>{name(agent)}</a>],
            ["Suite", suite && name(suite)],
            ["Routine", routine && name(dotted([routine, owner]))],
            ["Cause", cause],
            ["Opened", timeWords(finding.openedAt)],
            ["Last seen", finding.seenAt !== finding.openedAt && timeWords(finding.seenAt)],
          ]}
        />
      </section>
      {resolution && (
        <Notice
          tone={refused ? undefined : "good"}
          text={`${ended}${resolution.accepted ? ", with a new baseline" : ""}${readsContent ? `: ${resolution.reason}` : "."}`}
        />
      )}
      {readings && <AllReadings readings={readings} cause={cause} />}
      {explanation && (
        <ExplanationSections
          explanation={explanation}
          caseLink={(one, words) => <a href={namedCaseUrl(site, explanation.run, one)}>{words}</a>}
        />
      )}
      <Cases id="failing" names={cases?.failing} hrefOf={caseUrl} title="failing now that passed before" />
      <Cases id="passing" names={cases?.passing} hrefOf={caseUrl} title="passing now that failed before" />
      {evidence.length > 0 && (
        <Section id="evidence" title="Evidence">
          <Table kind="stacked watchers" titles={["What", "Outcome", "It showed"]} rows={evidence} />
        </Section>
      )}
      {state === "open" && readsContent && <Resolving site={site} finding={finding} reason={refused?.reason} />}
    </main>,
  );
}

interface CasesProps {
  id: string;
  names?: string[];
  title: string;
  /** Nothing once the finding's runs are gone. */
  hrefOf(name: string): string | undefined;
}

function Cases({ id, names = [], title, hrefOf }: CasesProps): Html {
  const list = (some: string[]): Html => (
    <p class="chips">
      {some.map((one) => (
        <a class="chip" href={hrefOf(one)}>
          {name(one)}
        </a>
      ))}
    </p>
  );
  return names.length === 0 ? null : (
    <Section id={id} title={`${plural(names.length, "case")} ${title}`}>
      <Some items={names} first={20} noun="cases" list={list} />
    </Section>
  );
}

async function cellsOf(
  site: SiteInfo,
  db: Db,
  agent: string,
  { type, id }: FindingEvidence,
): Promise<Child[] | undefined> {
  if (type === "run") {
    const run = await findRun(db, id);
    return (
      run && [
        <Named facts={[run.purpose, run.suite]}>
          Run of <RunLink site={site} run={run} words={timeWords(run.startedAt)} />
        </Named>,
        <Outcome run={run} />,
        <Named facts={[versionWords(run.version), run.models.join(", ")]}>
          <PassRate run={run} />
        </Named>,
      ]
    );
  }
  if (type === "finding") {
    const other = await readFinding(db, id);
    const link = <a href={findingUrl(site, id)}>Finding {id}</a>;
    return [link, <Badge tone={toneOf(other)}>{other.state}</Badge>, oneLine(other.summary, 400)];
  }
  const [check] = type === "canary" ? await listChecks(db, { id }, 1) : await listAnchorChecks(db, { id });
  if (!check) return undefined;
  const [title, section, words, differing] =
    "judge" in check
      ? [`Anchors of ${check.judge}`, "judges", `it ${anchorWords(check)}`, []]
      : [`Canary ${check.canary}`, "canaries", checkWords(check), check.test?.differing ?? []];
  return [
    <Named facts={[timeWords(check.at)]}>
      <a href={`${agentUrl(site, agent)}#${section}`}>{name(title)}</a>
    </Named>,
    <Badge tone={["changed", "moved"].includes(check.outcome) ? "bad" : undefined}>{check.outcome}</Badge>,
    <>
      {oneLine(words, 400)}
      <Some
        items={differing}
        first={0}
        noun="prompts"
        list={(some) => some.map((prompt) => <p class="example">{name(prompt)}</p>)}
      />
    </>,
  ];
}

function Resolving({ site, finding, reason }: { site: SiteInfo; finding: Finding; reason?: string }): Html {
  const ways: [way: string, button: string, meaning: string][] = [
    ["resolve", "Resolve", "It is dealt with. If the problem lasts, a new finding opens."],
  ];
  if (canAccept(finding) && may(site.viewer, "admin"))
    ways.push(["accept", "Accept", "The agent is fine as it is now, and its next run is the new baseline."]);
  if (finding.kind === "unused-skill")
    ways.push(["keep", "Keep", "The skill stays on purpose. No finding is raised until it changes."]);
  return (
    <Section id="resolve" title="Resolve it">
      <form class="card padded resolving" method="post" action={`/findings/${finding.id}/resolve`}>
        <Field label="Reason, which those who may read content will see">
          <textarea name="reason" rows={2} maxlength={2000} required>
            {reason}
          </textarea>
        </Field>
        {ways.map(([way, button, meaning], nth) => (
          <p>
            <button type="submit" name="way" value={way} class={nth === 0 ? "primary" : undefined}>
              {button}
            </button>
            <span class="about">{meaning}</span>
          </p>
        ))}
        <Hidden site={site} />
      </form>
    </Section>
  );
}
