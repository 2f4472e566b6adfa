/** A series' runs and changes, as tables. */

import { formatCount, formatSeconds } from "../../../base/text.js";
import { timeWords } from "../../../base/time.js";
import { Badge, type Html, Section } from "../../../report/html/components.js";
import { Named, Table } from "../../../report/html/table.js";
import type { TextStyle } from "../../../report/terminal/styles.js";
import { oneLine } from "../../../report/terminal/styles.js";
import type { Tone } from "../../../report/text/case-status.js";
import { dollars, rate } from "../../../report/text/figures.js";
import { type SeriesRun, versionWords } from "../../../routines/history/series.js";
import { outcomeWords } from "../../../routines/terminal.js";
import type { SiteInfo } from "../../site.js";
import { findingUrl, runUrl } from "./links.js";
import type { SeriesChange } from "./over-time.js";

const CHANGES_SHOWN = 8;
const TONES: Partial<Record<TextStyle, Tone>> = { red: "bad", yellow: "warn", green: "good" };

export function Outcome({ run }: { run: SeriesRun }): Html {
  const [style, words] = outcomeWords(run);
  return <Badge tone={style && TONES[style]}>{words}</Badge>;
}

export function PassRate({ run: { passRate } }: { run: SeriesRun }): Html {
  return (
    <>
      <b>{rate(passRate?.estimate)}</b> {passRate && <small>{`${rate(passRate.low)} to ${rate(passRate.high)}`}</small>}
    </>
  );
}

export function RunLink({ site, run, words }: { site: SiteInfo; run: SeriesRun; words: string }): Html {
  const href = runUrl(site, run.id);
  return href ? <a href={href}>{words}</a> : <span>{words}</span>;
}

export function SeriesTable({ site, runs }: { site: SiteInfo; runs: SeriesRun[] }): Html {
  const titles = ["Run", "Outcome", "Pass rate", "Consistency", "Cost", "Time", "Attempts", "Started"];
  const rows = runs.map((run) => {
    const { id, purpose, trigger, version, models, consistency, usd, seconds, attempts, startedAt } = run;
    const why = purpose === "confirmation" ? purpose : trigger !== "schedule" && trigger;
    return [
      <Named facts={[why, versionWords(version), ...models]}>
        <RunLink site={site} run={run} words={id} />
      </Named>,
      <Outcome run={run} />,
      <PassRate run={run} />,
      rate(consistency),
      dollars(usd),
      seconds === null ? "unknown" : formatSeconds(seconds),
      formatCount(attempts),
      timeWords(startedAt),
    ];
  });
  return <Table kind="list" titles={titles} rows={rows} />;
}

/** Versions may change every day, so they give way to models. */
export function Changes({ site, changes }: { site: SiteInfo; changes: SeriesChange[] }): Html {
  const latest = (kind: SeriesChange["kind"], most: number): SeriesChange[] =>
    changes.filter((one) => one.kind === kind).slice(-most);
  const shown = [...latest("model", CHANGES_SHOWN), ...latest("version", CHANGES_SHOWN / 2)].sort(
    (a, b) => b.at - a.at,
  );
  const all = changes.filter(({ kind }) => kind !== "finding").length;
  const about = all > shown.length ? `The latest of ${formatCount(all)} changes of model and version.` : undefined;
  return shown.length === 0 ? null : (
    <Section id="changes" title="What changed" about={about}>
      <Table
        kind="stacked watchers"
        titles={["When", "What", "To"]}
        rows={shown.map(({ at, kind, words, finding }) => [
          timeWords(at),
          <Badge tone={kind === "model" ? "warn" : undefined}>{kind}</Badge>,
          finding ? <a href={findingUrl(site, finding)}>{oneLine(words, 300)}</a> : oneLine(words, 300),
        ])}
      />
    </Section>
  );
}
