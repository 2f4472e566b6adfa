import { EXIT, type Fault, INTERRUPTED, usageError } from "../../base/errors.js";
import { plural } from "../../base/text.js";
import { Budget } from "../../gateway/index.js";
import { loadSuites, Workspace } from "../../loader/index.js";
import { escapeControls } from "../../report/terminal/styles.js";
import { costWords } from "../../report/text/figures.js";
import { checkAnchors } from "../../routines/anchors/check.js";
import type { AnchorCheck } from "../../routines/anchors/history.js";
import { anchorWords } from "../../routines/anchors/text.js";
import { agentOf } from "../../routines/history/series.js";
import { checkSelection } from "../../run/index.js";
import { withProject } from "../../store/project.js";
import { interruption } from "../interruption.js";
import { sendNoticesNow } from "../notices.js";
import type { CommandOutcome, Output } from "../output.js";

interface AnchorsFlags {
  budget: number;
  env?: string;
  profile?: string;
}

export function anchors(
  wanted: string[],
  { env, profile, ...flags }: AnchorsFlags,
  output: Output,
): Promise<CommandOutcome> {
  checkSelection(flags);
  return withProject(process.cwd(), async (project) => {
    const workspace = await Workspace.open({});
    const loading = loadSuites(workspace, process.cwd(), wanted, { env, profile, mayCall: false });
    const suites = await loading.finally(() => workspace.close());
    const order = {
      env,
      profile,
      reason: "command" as const,
      budget: new Budget(flags.budget),
      signal: interruption(),
    };
    const checks: AnchorCheck[] = [];
    for (const { spec } of suites) {
      for (const check of await checkAnchors(project, {
        ...order,
        suite: spec.name,
        file: spec.file,
        agent: agentOf(spec),
      })) {
        checks.push(check);
        const { verdicts, usd, finding } = check;
        const effort = `${plural(verdicts, "verdict")} · ${costWords(usd)}`;
        output.print([
          `${escapeControls(sentence(check))}  ${output.styler("dim", effort)}`,
          ...(finding ? [`  finding ${finding}`] : []),
        ]);
      }
    }
    await sendNoticesNow(project, output);
    if (order.signal.aborted) return { result: checks, faults: [INTERRUPTED], exit: EXIT.interrupted };
    if (checks.length === 0) {
      throw usageError("anchors.none", "No judge of these suites has a labelled attempt that is still on disk.", {
        hint: "Label some in the console (stillpass ui), on a run's Label tab.",
      });
    }
    const faultsOf = (outcome: "moved" | "unanswered" | "too-few", words: string): Fault[] =>
      checks
        .filter((check) => check.outcome === outcome)
        .map(({ judge, suite }) => ({
          code: `anchors.${outcome}`,
          message: `The judge "${judge}" of ${suite} ${words}.`,
        }));
    const moved = faultsOf("moved", "has moved");
    const faults = [...moved, ...faultsOf("unanswered", "is unchecked"), ...faultsOf("too-few", "needs more labels")];
    return {
      result: checks,
      faults,
      exit: moved.length > 0 ? EXIT.worse : faults.length > 0 ? EXIT.noAnswer : EXIT.ok,
    };
  });
}

const sentence = (check: AnchorCheck): string => `${check.suite}: the judge "${check.judge}" ${anchorWords(check)}`;
