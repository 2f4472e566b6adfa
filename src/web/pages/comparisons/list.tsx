/** The list of comparisons. */

import type { Child } from "hono/jsx";
import type { Fault } from "../../../base/errors.js";
import { plural } from "../../../base/text.js";
import type { ComparisonSummary } from "../../../compare/comparison.js";
import { groupOutcome } from "../../../compare/group.js";
import { groupHeadline, headlineOf, span, stopOf } from "../../../compare/report/words.js";
import { Badge, dotted, moment, Notice } from "../../../report/html/components.js";
import { Named, Table } from "../../../report/html/table.js";
import { name } from "../../../report/html/value.js";
import { dollars, rate, signed } from "../../../report/text/figures.js";
import { mayCompare } from "../../server/access.js";
import type { PageRequest, SiteInfo } from "../../site.js";
import { comparisonPath, comparisonUrl } from "../../site.js";
import { page } from "../layout.js";
import { distinct, Empty, FilteredList } from "../list-parts.js";

const TITLES = ["Comparison", "Verdict", "Pass rate", "Change in points", "Spent", "Started"];

const stateOf = ({ status, verdict }: ComparisonSummary): string => (status === "running" ? status : verdict);

export function listPage(site: SiteInfo, all: ComparisonSummary[], unreadable: Fault[], asked: PageRequest): string {
  const preparing = site.launches.all.filter(
    ({ isGoing, ids, launchRequest }) => isGoing && ids.length === 0 && launchRequest.actor === site.viewer.actor,
  );
  const start = mayCompare(site.viewer) && (
    <a class="button primary" href={comparisonUrl(site, ["new"])}>
      New comparison
    </a>
  );
  return page(
    site,
    { heading: "Comparisons", about: plural(all.length, "comparison"), area: "Comparisons" },
    <main class="stack">
      {preparing.map(({ key, launchRequest: { request, resume } }) => (
        <p class="notice">
          Being prepared:{" "}
          <a href={comparisonUrl(site, ["starts", key])}>{name(dotted([resume, request.target, request.variant]))}</a>
        </p>
      ))}
      {all.length === 0 ? (
        <Empty title="No comparisons yet">
          A comparison runs the released agent and a changed one on the same cases, with their writes stubbed, and says
          whether the change is better, the same or worse.
          <span class="call">
            {start} <code>stillpass compare --budget 2</code>
          </span>
        </Empty>
      ) : (
        <FilteredList
          {...{ site, asked, path: comparisonPath(), noun: "comparison", actions: start }}
          search="Search by suite, variant, commit, model or date"
          choices={{ state: ["Verdict", [["", "Any verdict"], ...distinct(all.map(stateOf))]] }}
          items={all.filter((one) => !asked.state || stateOf(one) === asked.state)}
          textOf={(one) =>
            JSON.stringify([one.id, one.suite, one.agent, one.variant, one.startedAt, one.startedBy, one.arms])
          }
          table={(some) => <Table kind="list" titles={TITLES} rows={some.map((one) => rowOf(site, one, all))} />}
        />
      )}
      {unreadable.map(({ file, message }) => (
        <Notice tone="warn" text={`Left out: ${file}. ${message}`} />
      ))}
    </main>,
  );
}

function rowOf(site: SiteInfo, comparison: ComparisonSummary, all: ComparisonSummary[]): Child[] {
  const { id, suite, arms, rates, change, spentUsd, startedAt } = comparison;
  const { headline, tone } = headlineOf(comparison);
  const [verdict, ...besides] = headline.toLowerCase().split(", ");
  const whole = comparison.group && groupHeadline(groupOutcome(comparison, all));
  return [
    <Named facts={[id, `against ${arms.base.label}`]}>
      <a href={comparisonUrl(site, [id])}>{name(`${suite}: ${arms.variant.label}`)}</a>
    </Named>,
    <Named facts={[besides.join(", "), stopOf(comparison)]}>
      <Badge tone={tone}>{verdict}</Badge> {whole && <Badge tone={whole.tone}>{whole.headline.toLowerCase()}</Badge>}
    </Named>,
    change && `${rate(rates.base.rate?.estimate)} → ${rate(rates.variant.rate?.estimate)}`,
    change && [<b>{signed(change.estimate)}</b>, " ", <small>{span(change)}</small>],
    dollars(spentUsd),
    moment(startedAt),
  ];
}
