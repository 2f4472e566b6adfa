/** The list of comparisons. */

import type { Child } from "hono/jsx";
import type { Fault } from "../../../base/errors.js";
import { plural } from "../../../base/text.js";
import type { ComparisonSummary } from "../../../compare/comparison.js";
import { groupOutcome } from "../../../compare/group.js";
import { isRace, type RaceSummary } from "../../../compare/race/race.js";
import { listingOf } from "../../../compare/report/listing.js";
import { groupHeadline, span, stopOf } from "../../../compare/report/words.js";
import { variantsText } from "../../../compare/variant.js";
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

type Summary = ComparisonSummary | RaceSummary;

const stateOf = (one: Summary): string => listingOf(one).state;

export function listPage(site: SiteInfo, all: Summary[], unreadable: Fault[], asked: PageRequest): string {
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
          <a href={comparisonUrl(site, ["starts", key])}>
            {name(dotted([resume, request.target, variantsText(request)]))}
          </a>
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

function rowOf(site: SiteInfo, comparison: Summary, all: Summary[]): Child[] {
  const { id, suite, spentUsd, startedAt } = comparison;
  const { headline, tone, base, variant, rates, change } = listingOf(comparison);
  const [verdict, ...besides] = headline.split(", ");
  const whole = !isRace(comparison) && comparison.group && groupHeadline(groupOutcome(comparison, all));
  return [
    <Named facts={[id, `against ${base}`]}>
      <a href={comparisonUrl(site, [id])}>{name(`${suite}: ${variant}`)}</a>
    </Named>,
    <Named facts={[besides.join(", "), stopOf(comparison)]}>
      <Badge tone={tone}>{verdict}</Badge> {whole && <Badge tone={whole.tone}>{whole.headline.toLowerCase()}</Badge>}
    </Named>,
    change && rates.map(rate).join(" → "),
    change && [<b>{signed(change.estimate)}</b>, " ", <small>{span(change)}</small>],
    dollars(spentUsd),
    moment(startedAt),
  ];
}
