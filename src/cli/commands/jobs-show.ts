import { formatSeconds } from "../../base/text.js";
import { timeWords } from "../../base/time.js";
import { findJob, scoresOf } from "../../jobs/queries.js";
import { callWords, factsOf, feedbackWords } from "../../jobs/text.js";
import { tokenWords } from "../../report/html/cost-and-time.js";
import { field, traceLines } from "../../report/terminal/case.js";
import { indented, oneLine, table } from "../../report/terminal/styles.js";
import { costWords } from "../../report/text/figures.js";
import { demand } from "../../store/roles.js";
import type { CommandOutcome, Output } from "../output.js";
import { STYLES, withJobs } from "./jobs.js";

export function show(reference: string, output: Output): Promise<CommandOutcome> {
  return withJobs(output, async (project) => {
    demand(project, "content", "Reading a job");
    const { styler } = output;
    const job = await findJob(project.db, reference);
    const scores = await scoresOf(project.db, job.id);
    const took = job.seconds === null ? "time unknown" : formatSeconds(job.seconds);
    const cost = costWords(job.usd);
    output.print([
      `${styler("bold", `Job ${job.id}`)} · ${styler(STYLES[job.status], job.status)} · ${timeWords(job.startedAt)}`,
      `  ${[took, cost, callWords(job), tokenWords(job)].join(" · ")}`,
      ...table(factsOf(job).map(([label, value]) => [`  ${styler("dim", label)}`, oneLine(value, 200)])),
      "",
      ...field("context", Object.keys(job.context).length > 0 ? job.context : undefined),
      ...field("history", job.history),
      ...field("input", job.input),
      ...traceLines(job.trace, styler),
      ...field("output", job.output),
      ...field("error", job.error).map((line) => styler("red", line)),
      ...field("feedback", feedbackWords(job)),
      ...scores.flatMap(({ judge, passed, reason }) =>
        indented(`judge ${judge}: ${passed ? "passed" : "failed"}: ${reason}`, "  "),
      ),
    ]);
    return { result: { ...job, scores } };
  });
}
