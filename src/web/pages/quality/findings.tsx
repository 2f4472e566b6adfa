/** The list of findings. */

import { plural } from "../../../base/text.js";
import { timeWords } from "../../../base/time.js";
import { Badge, type Html } from "../../../report/html/components.js";
import { Named, Table } from "../../../report/html/table.js";
import { oneLine } from "../../../report/terminal/styles.js";
import { FINDING_KINDS, FINDING_STATES, type Finding } from "../../../routines/findings/finding.js";
import type { PageRequest, SiteInfo } from "../../site.js";
import type { Option } from "../forms.js";
import { page } from "../layout.js";
import { distinct, Empty, FilteredList } from "../list-parts.js";
import { findingUrl } from "./links.js";

export const KINDS: Record<Finding["kind"], string> = {
  regression: "Regression",
  guardrail: "Broken guardrail",
  drift: "Drift",
  "unused-skill": "Unused skill",
};

export function toneOf({ state, kind }: Finding): "bad" | "warn" | undefined {
  if (state !== "open") return undefined;
  return kind === "regression" || kind === "guardrail" ? "bad" : "warn";
}

export function findingsPage(site: SiteInfo, all: Finding[], asked: PageRequest): string {
  const { state = "open", kind, agent } = asked;
  const fits = (finding: Finding): boolean =>
    (state === "all" || finding.state === state) &&
    (!kind || finding.kind === kind) &&
    (!agent || finding.agent === agent);
  const open = all.filter((finding) => finding.state === "open").length;
  return page(
    site,
    { heading: "Findings", about: plural(open, "open finding"), area: "Findings" },
    <main class="stack quality">
      {all.length === 0 ? (
        <Empty title="No findings">
          A regression that a second run confirms, a changed model or judge, and an unused skill appear here.
        </Empty>
      ) : (
        <FilteredList
          {...{ site, asked, path: "/findings", noun: "finding", all: { state: "all" } }}
          search="Search by id, suite, routine or words"
          choices={{
            state: ["State", [...FINDING_STATES, ["all", "Any state"]]],
            kind: ["Kind", [["", "Any kind"], ...FINDING_KINDS.map((one): Option => [one, KINDS[one].toLowerCase()])]],
            agent: ["Agent", [["", "Any agent"], ...distinct(all.map((finding) => finding.agent))]],
          }}
          items={all.filter(fits)}
          textOf={({ id, suite, routine, cause, summary }) => [id, suite, routine, cause, summary].join("\n")}
          table={(some) => <FindingTable site={site} findings={some} />}
        />
      )}
    </main>,
  );
}

/** A line for each, above a run or a case. */
export function FindingLinks({ site, findings }: { site: SiteInfo; findings: Finding[] }): Html {
  return findings.length === 0 ? null : (
    <nav class="cited" aria-label="Findings about this">
      {findings.map((finding) => (
        <a class={`notice ${toneOf(finding) ?? ""}`} href={findingUrl(site, finding.id)}>
          {`${KINDS[finding.kind]}: finding ${finding.id}, ${finding.state}`}
        </a>
      ))}
    </nav>
  );
}

export function FindingTable({ site, findings }: { site: SiteInfo; findings: Finding[] }): Html {
  return (
    <Table
      kind="stacked findings"
      titles={["Finding", "Kind", "Opened"]}
      rows={findings.map((finding) => {
        const { id, kind, state, cause, agent, routine, openedAt } = finding;
        return [
          <Named facts={[id, agent, routine, cause && `cause: ${cause}`]}>
            <a href={findingUrl(site, id)}>{oneLine(finding.summary, 150)}</a>
          </Named>,
          <span class="chips">
            <Badge tone={toneOf(finding)}>{KINDS[kind].toLowerCase()}</Badge>
            {state !== "open" && <Badge tone="good">{state}</Badge>}
          </span>,
          <span class="about">{timeWords(openedAt)}</span>,
        ];
      })}
    />
  );
}
