/** Searches for a cause: their list, and each one's page. */

import type { Child } from "hono/jsx";
import type { Fault } from "../../base/errors.js";
import { formatCount, plural } from "../../base/text.js";
import type { SearchResult } from "../../explain/search-result.js";
import type { Html } from "../../report/html/components.js";
import { Badge, dotted, moment, Notice } from "../../report/html/components.js";
import { GateCause, SearchOverview } from "../../report/html/search.js";
import { Named, Table } from "../../report/html/table.js";
import { name } from "../../report/html/value.js";
import { dollars } from "../../report/text/figures.js";
import { findingsOf, searchWords } from "../../report/text/search.js";
import { namedCaseUrl, type PageRequest, runPath, type SiteInfo, searchUrl, urlOf } from "../site.js";
import { Back, page } from "./layout.js";
import { Empty, FilteredList } from "./list-parts.js";

const TITLES = ["Search", "Answer", "Attempts", "Spent", "Started"];

const culpritsOf = (search: SearchResult): string[] =>
  search.verdict === "found" ? findingsOf(search).map(({ title }) => title) : [];

export function searchListPage(site: SiteInfo, all: SearchResult[], unreadable: Fault[], asked: PageRequest): string {
  const rowOf = (search: SearchResult): Child[] => {
    const { id, suite, command, attempts, spentUsd, startedAt } = search;
    const { headline, tone } = searchWords(search);
    return [
      <Named facts={[id]}>
        <a href={searchUrl(site, id)}>{name(suite)}</a> <Badge>{command}</Badge>
      </Named>,
      <Named facts={culpritsOf(search)}>
        <Badge tone={tone}>{headline.toLowerCase()}</Badge>
      </Named>,
      formatCount(attempts),
      dollars(spentUsd),
      moment(startedAt),
    ];
  };
  return page(
    site,
    { heading: "Causes", about: plural(all.length, "search", "searches"), area: "Causes" },
    <main class="stack">
      {all.length === 0 ? (
        <Empty title="No searches yet">
          After a red gate, <code>stillpass why</code> finds the edit that caused the drop, and{" "}
          <code>stillpass bisect</code> finds the commit.
        </Empty>
      ) : (
        <FilteredList
          {...{ site, asked, path: "/causes", noun: "result" }}
          search="Search by suite, cause or date"
          choices={{}}
          items={all}
          textOf={(one) => JSON.stringify([one.id, one.suite, one.command, one.startedAt, culpritsOf(one)])}
          table={(some) => <Table kind="list" titles={TITLES} rows={some.map(rowOf)} />}
        />
      )}
      {unreadable.map(({ file, message }) => (
        <Notice tone="warn" text={`Left out: ${file}. ${message}`} />
      ))}
    </main>,
  );
}

export function searchPage(site: SiteInfo, search: SearchResult): string {
  const { id, suite, command, gate } = search;
  const href = runHrefs(site, search);
  return page(
    site,
    { heading: suite, about: dotted([command, id]), title: command, area: "Causes" },
    <main class="stack">
      {gate && <Back href={href(gate.run)}>The gate</Back>}
      <SearchOverview search={search} href={href} />
    </main>,
  );
}

function runHrefs(site: SiteInfo, { status }: SearchResult): (runId: string, caseName?: string) => string {
  return (runId, caseName) =>
    caseName === undefined || status === "running" ? urlOf(site, runPath(runId)) : namedCaseUrl(site, runId, caseName);
}

export function LinkedCause({ site, search }: { site: SiteInfo; search: SearchResult }): Html {
  return <GateCause search={search} href={runHrefs(site, search)} more={searchUrl(site, search.id)} />;
}
