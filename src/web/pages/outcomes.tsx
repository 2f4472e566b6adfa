/** A run, for someone who may not read what was asked and answered. A reason may quote an answer, and a name an input. */
import { Badge, Dots, Notice } from "../../report/html/components.js";
import { Table } from "../../report/html/table.js";
import { Figures } from "../../report/html/verdict.js";
import type { Finding } from "../../routines/findings/finding.js";
import { findingsAbout } from "../runs/findings.js";
import type { UnfinishedRun } from "../runs/listing.js";
import type { CachedRun } from "../runs/run-cache.js";
import { type PageRequest, runPath, type SiteInfo, urlOf } from "../site.js";
import { page } from "./layout.js";
import { Pager, paged } from "./list-parts.js";
import { FindingLinks } from "./quality/findings.js";
import { RunTable } from "./runs.js";

const WITHHELD = "Cases' names, inputs, answers and traces are not shown: they need the role content.";

export function outcomesPage(
  site: SiteInfo,
  run: CachedRun | UnfinishedRun,
  asked: PageRequest,
  findings: Finding[],
): string {
  const [entry, opened] = "entry" in run ? [run.entry, run] : [run, undefined];
  const shown = paged(opened?.digest.cases ?? [], asked.page);
  const rows = shown.items.map((of) => [
    [`Case ${of.index + 1} `, of.comparison?.status === "regressed" && <Badge tone="bad">regressed</Badge>],
    <Dots of={{ ...of, name: "" }} attempts={of.attempts} />,
    `${of.passed} of ${of.scored}`,
  ]);
  return page(
    site,
    { heading: entry.suite, about: entry.key, area: "Runs" },
    <main class="stack">
      <Notice text={WITHHELD} />
      <FindingLinks site={site} findings={findingsAbout(findings, entry)} />
      <RunTable site={site} runs={[entry]} />
      {opened && <Figures head={opened.head} />}
      {opened && <Table kind="stacked" titles={["Case", "Attempts", "Passed"]} rows={rows} />}
      <Pager of={shown} noun="cases" to={(number) => urlOf(site, runPath(entry.key), { page: number })} />
    </main>,
  );
}
