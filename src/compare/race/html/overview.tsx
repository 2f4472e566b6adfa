/** A race's choice, its table of arms and its grid of cases. Only its case names and its stop are more than outcomes. */
import type { Child } from "hono/jsx";
import { Badge, type Html, Link, Section } from "../../../report/html/components.js";
import { Named, Table } from "../../../report/html/table.js";
import { name } from "../../../report/html/value.js";
import { VerdictCard } from "../../../report/html/verdict.js";
import { AboutComparison, Notices } from "../../report/html/overview.js";
import { plotOf } from "../plot.js";
import type { Race } from "../race.js";
import { armRows, type GridRow, letterOf, tallyText, tallyTone } from "../tables.js";
import { armName, raceWords } from "../words.js";
import { cellIndex } from "./cells.js";
import { FrontierChart } from "./chart.js";

interface OverviewProps {
  race: Race;
  runHref?(arm: number): string | undefined;
  /** The grid of cases. */
  children: Child;
}

export function RaceOverview({ race, runHref, children }: OverviewProps): Html {
  const plot = plotOf(race);
  const { about, titles, rows } = armRows(race);
  const cells = rows.map((row, arm) => {
    const [href, title] = [runHref?.(arm), [<b>{row.letter}</b>, " ", name(row.name)]];
    return [
      <Named facts={[race.arms[arm]?.models.join(", ")]}>{href ? <a href={href}>{title}</a> : title}</Named>,
      <Named facts={[row.remark]}>
        <Badge tone={row.tone}>{row.standing}</Badge>
      </Named>,
      ...row.figures.map(({ value, range }) => <Named facts={[range]}>{value}</Named>),
    ];
  });
  return (
    <div class="race">
      <VerdictCard words={raceWords(race)} picture={plot && <FrontierChart race={race} plot={plot} />}>
        <Notices comparison={race} />
      </VerdictCard>
      <Section id="arms" title="The arms" about={about}>
        <Scrolling label="The table of arms">
          <Table
            kind="stacked means"
            titles={[
              "Arm",
              "Standing",
              ...titles.map((title) => title.replace(/^[a-z](?!\d)/, (first) => first.toUpperCase())),
            ]}
            rows={cells}
          />
        </Scrolling>
      </Section>
      <Section
        id="all"
        title="Cases by arms"
        about="How many attempts passed. A cell opens an attempt beside one of the base. Cases on which the arms differ come first."
      >
        {children}
      </Section>
      <AboutComparison comparison={race} runs={race.arms.map(({ runId }, arm) => `${runId} (${letterOf(arm)})`)} />
    </div>
  );
}

function Scrolling({ label, children }: { label: string; children: Child }): Html {
  return (
    <section class="scrolling" tabindex={0} aria-label={label}>
      {children}
    </section>
  );
}

export function CaseGrid({ race, rows }: { race: Race; rows: GridRow[] }): Html {
  const cells = rows.map(({ index, name: caseName, tallies }) => [
    name(caseName),
    ...tallies.map((tally, arm) => {
      const [kind, title] = [`badge ${tallyTone(tally) ?? ""}`, armName(race, arm)];
      return arm === 0 ? (
        <Badge tone={tallyTone(tally)}>{tallyText(tally)}</Badge>
      ) : (
        <Link class={kind} title={title} to={{ of: { index: cellIndex(race, index, arm), name: caseName } }}>
          {tallyText(tally)}
        </Link>
      );
    }),
  ]);
  return (
    <Scrolling label={`Cases from ${name(rows[0]?.name ?? "")}`}>
      <Table kind="case-grid" titles={["Case", ...race.arms.map((_, arm) => letterOf(arm))]} rows={cells} />
    </Scrolling>
  );
}
