import { EXIT, type Fault } from "../../base/errors.js";
import { clip, plural } from "../../base/text.js";
import type { CleanupCounts } from "../../jobs/governance/cleanup.js";
import { erase as eraseSubject } from "../../jobs/governance/erase.js";
import { applyRetention } from "../../jobs/governance/retention.js";
import { escapeControls, table } from "../../report/terminal/styles.js";
import { type Project, withProject } from "../../store/project.js";
import type { CommandOutcome, Output } from "../output.js";
import { subjectFrom } from "../stdin.js";

interface EraseFlags {
  dryRun?: boolean;
}

type Removed = CleanupCounts & { jobs: number; later?: string[] };

const listed = (items: string[]): string => clip([...new Set(items)].join(", "), 400);

export async function erase(given: string, flags: EraseFlags, output: Output): Promise<CommandOutcome> {
  const subject = await subjectFrom(given);
  return withProject(process.cwd(), async (project) => {
    const { unread, isKnown, ...erased } = await eraseSubject(project, subject, flags);
    for (const warning of unread) output.warn(warning);
    if (isKnown && erased.jobs === 0)
      output.warn({ code: "erase.no-jobs", message: "No job is about this subject, who was erased before." });
    const outcome = finish(project, erased, flags, output);
    if (erased.similar.length > 0) {
      const names = erased.similar.map(({ subject, jobs }) => `"${escapeControls(subject)}" (${plural(jobs, "job")})`);
      const message = `Similar subjects are not erased: ${listed(names)}.`;
      output.warn({ code: "erase.similar-subjects", message, hint: "Erase each one that is the same person." });
    }
    if (isKnown) return outcome;
    const nobody: Fault = {
      code: "erase.no-jobs",
      message: "No job is about this subject, so nobody was erased.",
      hint: "Ids must match exactly. To find jobs that only mention the person: stillpass jobs list --search <words>",
    };
    return { ...outcome, faults: [nobody, ...(outcome.faults ?? [])], exit: EXIT.noAnswer };
  });
}

export function retention(flags: EraseFlags, output: Output): Promise<CommandOutcome> {
  return withProject(process.cwd(), async (project) => {
    const { retention: ages, file } = project.config;
    if (!ages) {
      const message = "The config sets no retention, so no job expires.";
      output.warn({ code: "retention.not-set", file, message, hint: "For example: retention: 90d" });
    }
    const expired = await applyRetention(project, { ...flags, thorough: true });
    if (expired.held > 0) output.print([`Kept under a hold: ${plural(expired.held, "expired job")}.`]);
    return finish(project, expired, flags, output);
  });
}

function finish(project: Project, removed: Removed, { dryRun = false }: EraseFlags, output: Output): CommandOutcome {
  const { jobs, cases, cassettes, runs, labels, anchors, left } = removed;
  const rows = (
    [
      [jobs, "job", "with traces and scores"],
      [cases.length, "case", cases.length > 0 ? `from ${escapeControls(listed(cases.map(({ file }) => file)))}` : ""],
      [cassettes, "cassette", "model calls and recorded steps"],
      [runs.length, "stored run", "the cases' content; their outcomes stay"],
      [labels, "label", "notes and tags; their verdicts stay"],
      [anchors, "judge anchor", ""],
    ] as const
  ).flatMap(([count, noun, what]) => (count > 0 ? [["", plural(count, noun), output.styler("dim", what)]] : []));
  const unreachable = rows.length > 0 ? outOfReach(project, removed, dryRun) : [];
  const title = (text: string): string => output.styler("bold", text);
  output.print(
    rows.length === 0
      ? [left.length > 0 ? "Nothing more was removed." : "There is nothing to remove."]
      : [
          ...[title(dryRun ? "Would remove" : "Removed"), ...table(rows)],
          ...[title("Out of reach"), ...unreachable.map((text) => `  ${escapeControls(text)}`)],
        ],
  );
  const open: Fault = {
    code: "removal.unfinished",
    message: "The removal is not finished.",
    hint: "Once that is fixed, run this command again.",
  };
  const faults = left.length > 0 ? [...left, open] : [];
  return { result: { dryRun, ...removed, unreachable }, faults, exit: left.length > 0 ? EXIT.conflict : EXIT.ok };
}

function outOfReach({ engine }: Project, removed: Removed, dryRun: boolean): string[] {
  const { sources, missing, later = [], notRewritten = dryRun && removed.later ? [] : undefined } = removed;
  return [
    sources.length > 0
      ? `Git history, other checkouts and published packages may hold earlier versions of ${listed(sources)}.`
      : "Git history holds whatever was committed by hand.",
    ...missing.map(
      ({ job, file }) => `The case of the job ${job} is not in ${file}. If it was moved, delete it by hand.`,
    ),
    later.length > 0 &&
      `Later jobs of the same threads stay. Quotes and judges' reasons go from them, but their answers may retell more: ${listed(later)}.`,
    removed.cases.length > 0 &&
      "Baselines that were uploaded hold the cases' answers and replies, such as the artifacts stillpass-baseline and stillpass-results of the workflow. Delete them there.",
    "Copies: imported files, your tracing backend, the provider's logs, reports, downloads and cases pasted elsewhere.",
    "Backups, snapshots and free disk blocks.",
    engine === "postgres" &&
      !notRewritten &&
      "PostgreSQL's table files keep deleted rows until their space is used again or VACUUM FULL runs.",
    notRewritten?.[0] &&
      `PostgreSQL's files of ${notRewritten.join(", ")} may still hold deleted rows. Have their owner run: VACUUM FULL ${notRewritten.join(", ")}`,
    engine === "postgres" &&
      "PostgreSQL's write-ahead log until it is recycled, its archives, replicas and server logs.",
    engine === "postgres" && "Other machines' .stillpass folders, until stillpass retention runs on each.",
  ].filter((text) => typeof text === "string");
}
