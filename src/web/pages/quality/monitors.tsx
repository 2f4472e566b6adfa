import { scheduleWords } from "../../../base/schedule.js";
import { dayWords, timeWords } from "../../../base/time.js";
import { Badge, type Html, Section } from "../../../report/html/components.js";
import { Named, Table } from "../../../report/html/table.js";
import { name } from "../../../report/html/value.js";
import { oneLine } from "../../../report/terminal/styles.js";
import type { Tone } from "../../../report/text/case-status.js";
import { dollars } from "../../../report/text/figures.js";
import type { AnchorCheck } from "../../../routines/anchors/history.js";
import { anchorWords } from "../../../routines/anchors/text.js";
import type { CanaryState } from "../../../routines/canary/state.js";
import { checkWords } from "../../../routines/canary/text.js";
import type { RoutineState } from "../../../routines/status.js";
import { may } from "../../../store/roles.js";
import type { SiteInfo } from "../../site.js";

const ANCHOR_TONES: Partial<Record<AnchorCheck["outcome"], Tone>> = {
  unchanged: "good",
  improved: "good",
  moved: "bad",
  unanswered: "warn",
  "too-few": "warn",
};

function StateBadge({ of }: { of: RoutineState | CanaryState }): Html {
  return <Badge tone={of.needsAttention ? "warn" : undefined}>{of.state}</Badge>;
}

/** These states quote a person's reason or an error, either of which may quote an input. */
function stateWords(site: SiteInfo, { state, words }: RoutineState | CanaryState): string {
  const isHidden = ["paused", "waiting", "failing", "unanswered"].includes(state) && !may(site.viewer, "content");
  return isHidden ? "The role content is needed to read why." : oneLine(words, 600);
}

export function Routines({ site, routines }: { site: SiteInfo; routines: RoutineState[] }): Html {
  return routines.length === 0 ? null : (
    <Section id="routines" title="Routines">
      <Table
        kind="stacked watchers"
        titles={["Routine", "State", "Now"]}
        rows={routines.map((routine) => {
          const { schedule = [], owner, spentTodayUsd, dailyBudget, lastAt } = routine;
          const spent = `${dollars(spentTodayUsd)} of ${dollars(dailyBudget)} spent today`;
          return [
            <Named facts={[...schedule.map(scheduleWords), owner]}>{name(routine.name)}</Named>,
            <StateBadge of={routine} />,
            <Named facts={[lastAt !== null && `last ran ${timeWords(lastAt)}`, spent]}>
              {stateWords(site, routine)}
            </Named>,
          ];
        })}
      />
    </Section>
  );
}

export function Canaries({ site, canaries, about }: { site: SiteInfo; canaries: CanaryState[]; about?: string }): Html {
  return canaries.length === 0 && !about ? null : (
    <Section id="canaries" title="Canaries" about={about}>
      {canaries.length > 0 && (
        <Table
          kind="stacked watchers"
          titles={["Canary", "State", "Now"]}
          rows={canaries.map((canary) => {
            const { model, schedule, last, lastChange } = canary;
            const past = [
              last && `last checked ${timeWords(last.at)}`,
              lastChange && `changed on ${dayWords(lastChange.at)}: ${checkWords(lastChange)}`,
            ];
            return [
              <Named facts={[model !== canary.name && model, scheduleWords(schedule)]}>{name(canary.name)}</Named>,
              <StateBadge of={canary} />,
              <Named facts={past}>{stateWords(site, canary)}</Named>,
            ];
          })}
        />
      )}
    </Section>
  );
}

/** `checks` are newest first. */
export function Judges({ checks }: { checks: AnchorCheck[] }): Html {
  const keyOf = ({ suite, env, profile, judge }: AnchorCheck): string => JSON.stringify([suite, env, profile, judge]);
  const latest = [...new Map(checks.toReversed().map((check) => [keyOf(check), check])).values()];
  return latest.length === 0 ? null : (
    <Section id="judges" title="Judges" about="Labelled attempts are judged again, to tell whether a judge has moved.">
      <Table
        kind="stacked watchers"
        titles={["Judge", "State", "Now"]}
        rows={latest.map((check) => {
          const { judge, suite, env, profile, outcome, at } = check;
          const move = checks.find((other) => other.outcome === "moved" && keyOf(other) === keyOf(check));
          const past = [`last checked ${timeWords(at)}`, move && move !== check && `moved on ${dayWords(move.at)}`];
          return [
            <Named facts={[suite, env, profile]}>{name(judge)}</Named>,
            <Badge tone={ANCHOR_TONES[outcome]}>{outcome}</Badge>,
            <Named facts={past}>It {oneLine(anchorWords(check), 400)}.</Named>,
          ];
        })}
      />
    </Section>
  );
}
