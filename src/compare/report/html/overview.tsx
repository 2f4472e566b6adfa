/** A comparison's verdict and what explains it. Only its case names, its stop, its explanation and `divergenceOf` bring in anything but outcomes. */
import type { Child } from "hono/jsx";
import { describeFault } from "../../../base/errors.js";
import { formatCount, plural } from "../../../base/text.js";
import { across, IntervalChart } from "../../../report/html/charts.js";
import { dotted, type Html, Link, moment, Notice, Section, Sentence, Some } from "../../../report/html/components.js";
import { ExplanationSections } from "../../../report/html/explanation.js";
import { Means } from "../../../report/html/means.js";
import { About } from "../../../report/html/overview.js";
import { Table } from "../../../report/html/table.js";
import { name } from "../../../report/html/value.js";
import { VerdictCard } from "../../../report/html/verdict.js";
import { passes } from "../../../report/text/case-status.js";
import { rate } from "../../../report/text/figures.js";
import { ARMS, type ArmName } from "../../../stats/compare/types.js";
import { limitOf } from "../../../stats/means.js";
import type { Comparison } from "../../comparison.js";
import type { Race } from "../../race/race.js";
import { aboutArm, criterionTable, flipTable, measureTable, type TextRow } from "../tables.js";
import { comparisonWords, LIMITS } from "../words.js";
import { FlipBadge, type ListedCase } from "./cases.js";

const FIRST_ROWS = 12;

interface OverviewProps {
  comparison: Comparison;
  listed: ListedCase[];
  divergenceOf?(of: ListedCase): string[] | undefined;
  runHref?(arm: ArmName): string | undefined;
  /** The table of all cases. */
  children: Child;
}

export function ComparisonOverview({ comparison, listed, divergenceOf, runHref, children }: OverviewProps): Html {
  const { change, design, arms, explanation } = comparison;
  const caseLink = (caseName: string, words: Child): Child => {
    const of = listed.find((one) => one.name === caseName);
    return of ? <Link to={{ of }}>{words}</Link> : words;
  };
  const picture = comparison.byScore ? (
    <DecidingScore comparison={comparison} />
  ) : (
    change && <IntervalChart change={change} maxDropPoints={design.marginPoints} />
  );
  return (
    <>
      <VerdictCard words={comparisonWords(comparison)} picture={picture}>
        <Notices comparison={comparison} />
      </VerdictCard>
      <dl class="figures arms">
        {ARMS.map((arm) => (
          <ArmCard comparison={comparison} arm={arm} href={runHref?.(arm)} />
        ))}
      </dl>
      {explanation && <ExplanationSections explanation={explanation} caseLink={caseLink} />}
      {comparison.measures && <Means table={measureTable(comparison)} />}
      <Flipped comparison={comparison} cases={listed.filter(({ flip }) => flip)} divergenceOf={divergenceOf} />
      <Criteria comparison={comparison} />
      <Section id="all" title="All cases" about="Each mark is an attempt. Those whose arms differ come first.">
        {children}
      </Section>
      <AboutComparison comparison={comparison} runs={ARMS.map((arm) => `${arms[arm].runId} (${arm})`)} />
    </>
  );
}

export function Notices({ comparison: { stoppedBy, notes = [] } }: { comparison: Comparison | Race }): Html {
  return (
    <>
      {stoppedBy && <Notice tone="warn" text={describeFault(stoppedBy)} />}
      {notes.map((note) => (
        <Notice text={note} />
      ))}
    </>
  );
}

function ArmCard({ comparison, arm, href }: { comparison: Comparison; arm: ArmName; href?: string }): Html {
  const { rate: interval, passed, scored } = comparison.rates[arm];
  const title = arm === "base" ? "Base" : "Variant";
  const figures = interval && [
    `${formatCount(passed)} of ${plural(scored, "attempt")} passed`,
    `interval ${rate(interval.low)} to ${rate(interval.high)}`,
  ];
  return (
    <div class="card">
      <dt>
        {href ? <a href={href}>{title}</a> : title} · {name(aboutArm(comparison.arms[arm]))}
      </dt>
      <dd>
        <b>{rate(interval?.estimate)}</b>
        {interval && (
          <svg height="12" aria-hidden="true">
            <rect class="track" y="4" width="100%" height="4" rx="2" />
            <rect x={across(interval.low)} y="4" width={across(interval.high - interval.low)} height="4" rx="2" />
            <circle cx={across(interval.estimate)} cy="6" r="5" />
          </svg>
        )}
        <small>{figures ? dotted(figures) : "No pair of attempts was scored"}</small>
      </dd>
    </div>
  );
}

function Flipped(props: Pick<OverviewProps, "comparison" | "divergenceOf"> & { cases: ListedCase[] }): Html {
  const { comparison, cases, divergenceOf } = props;
  if (cases.length === 0) return null;
  const { heading, about } = flipTable(comparison);
  const divergencePoint = (of: ListedCase): Child => {
    const words = divergenceOf?.(of);
    return (
      words && (
        <Link class="quiet" to={{ of }}>
          <Sentence words={words} />
        </Link>
      )
    );
  };
  const row = (of: ListedCase): Child[] => [
    <Link to={{ of }}>{name(of.name)}</Link>,
    <FlipBadge flip={of.flip} />,
    `${passes(of.flip?.base)} → ${passes(of.flip?.variant)}`,
    divergencePoint(of),
  ];
  const titles = ["Case", "Flip", "Base → variant", "Where they diverge"];
  const list = (some: ListedCase[]): Html => <Table kind="stacked moved" titles={titles} rows={some.map(row)} />;
  return (
    <Section id="flipped" title={heading} about={about}>
      <Some items={cases} first={FIRST_ROWS} noun="flipped cases" list={list} />
    </Section>
  );
}

/** The chart shades a drop, so a score for which lower is better gets none. */
function DecidingScore({ comparison: { measures = [], verdict, design } }: { comparison: Comparison }): Html | null {
  const score = measures.find(
    (one) => one.verdict === verdict && limitOf(design.metrics, one.name)?.better !== "lower",
  );
  if (!score?.change) return null;
  return <IntervalChart change={score.change} maxDropPoints={design.marginPoints} of={`mean of ${name(score.name)}`} />;
}

function Criteria({ comparison }: { comparison: Comparison }): Html {
  const { heading, about, titles, rows } = criterionTable(comparison);
  if (rows.length === 0) return null;
  const row = ({ cells, tone }: TextRow): Child[] =>
    cells.map((cell, at) => (tone && at === cells.length - 1 ? <b class={tone}>{cell}</b> : name(cell)));
  const list = (some: TextRow[]): Html => <Table kind="numbers worded" titles={titles} rows={some.map(row)} />;
  return (
    <Section id="criteria" title={heading} about={about}>
      <Some items={rows} first={FIRST_ROWS} noun="criteria" list={list} />
    </Section>
  );
}

export function AboutComparison({ comparison, runs }: { comparison: Comparison | Race; runs: string[] }): Html {
  const { id, agent, variant, design, startedAt, endedAt, startedBy, stillpassVersion } = comparison;
  const facts: [string, string | undefined][] = [
    ["Comparison", id],
    ["Agent", agent],
    ["Variant", variant],
    ["Runs", runs.join(", ")],
    ["Margin", plural(design.marginPoints, "point")],
    ["Seed", design.seed],
    ["Started", dotted([moment(startedAt), startedBy && `by ${startedBy}`])],
    ["Ended", endedAt && moment(endedAt)],
    ["Stillpass", stillpassVersion],
  ];
  return <About title="About this comparison" about={LIMITS} facts={facts} />;
}
