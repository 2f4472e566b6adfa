/** A plan in words, for the terminal. */
import { formatCount, listSome, percent, plural } from "../../base/text.js";
import type { ClassedTool } from "../../loader/index.js";
import { oneLine, type Styler, table } from "../../report/terminal/styles.js";
import { dollars } from "../../report/text/figures.js";
import type { ComparisonPlan } from "../plan.js";

const MAX_FILES = 8;

const CLASSES: Record<ClassedTool["class"], string> = {
  "read-only": "runs, being read-only",
  allowed: "runs, by allowWrites",
  control: "runs, since it only steers the agent",
  stubbed: "is stubbed",
  withheld: "is withheld from the variant",
};

export function planLines(plan: ComparisonPlan, styler: Styler): string[] {
  const { suite, arms, changed, cases, design, attempts, usdAnAttempt, budgetUsd, tools, notes, race } = plan;
  const arm = ({ label, commit }: ComparisonPlan["arms"]["base"]): string =>
    oneLine(label, 100) + (commit && !commit.startsWith(label) ? ` (${commit.slice(0, 7)})` : "");
  const range = (words: (count: number) => string): string =>
    [...new Set([attempts.fewest, attempts.most])].map(words).join(" to ");
  const files = listSome(changed, MAX_FILES, (file) => oneLine(file, 100));
  const rule =
    design.repeats === null
      ? `until there is a ${race ? "choice" : "verdict"}`
      : `${formatCount(design.repeats)} an arm and case`;
  const cost =
    usdAnAttempt === null
      ? "unknown"
      : `about ${range((count) => dollars(count * usdAnAttempt))}, going by the last run`;
  const rows = [
    ["Base", arm(arms.base)],
    ...(race?.challengers.map((name, at) => [`Arm ${at + 1}`, oneLine(name, 200)]) ?? [["Variant", arm(arms.variant)]]),
    ...(race ? [["Prefers", race.prefer]] : []),
    ...(files ? [["Changed", files]] : []),
    ["Attempts", `${range(formatCount)} on ${plural(cases, "case")}, ${rule}`],
    ["Verdict", `a margin of ${plural(design.marginPoints, "point")}, at ${percent(design.confidence)} confidence`],
    ["Cost", cost + (budgetUsd === null ? "" : `; the budget is ${dollars(budgetUsd)}`)],
  ];
  const classed = tools.map((tool) => [
    oneLine(tool.name, 60),
    tool.ownStub ? "answers from your stub" : CLASSES[tool.class],
  ]);
  const indent = (line: string): string => `  ${line}`;
  return [
    `${styler("bold", oneLine(suite, 100))}: the plan. Nothing was run.`,
    ...table(rows).map(indent),
    "",
    ...(classed.length > 0 ? ["Tools", ...table(classed).map(indent)] : []),
    `${classed.length > 0 ? "Any other" : "Every"} tool is stubbed, unless it only steers the agent, as a handoff does. List those that only read in readOnly.`,
    ...notes.map((note) => styler("yellow", oneLine(note, 300))),
  ];
}
