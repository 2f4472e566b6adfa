import { readPeriod, timeWords } from "../../base/time.js";
import { oneLine, table } from "../../report/terminal/styles.js";
import { type AuditRecord, readAudit } from "../../store/audit.js";
import { withProject } from "../../store/project.js";
import type { CommandOutcome, Output } from "../output.js";

interface AuditFlags {
  since?: string;
  until?: string;
  action?: string;
  actor?: string;
  target?: string;
  all?: boolean;
}

const USUALLY_SHOWN = 50;

export function audit(flags: AuditFlags, output: Output): Promise<CommandOutcome> {
  return withProject(process.cwd(), async ({ db, clock }) => {
    const { action, actor, target } = flags;
    const filter = { action, actor, target, ...readPeriod(flags, clock.now()) };
    const found = await readAudit(db, filter, flags.all ? undefined : USUALLY_SHOWN + 1);
    const entries = flags.all ? found : found.slice(-USUALLY_SHOWN);
    if (entries.length === 0) output.print(["No entries."]);
    else output.print(table([["when", "who", "did", "to", ""], ...entries.map(rowOf)]));
    if (entries.length < found.length)
      output.warn({
        code: "audit.more",
        message: `These are the latest ${USUALLY_SHOWN}.`,
        hint: "For all, add --all.",
      });
    return { result: entries };
  });
}

function rowOf({ at, actor, action, target, detail }: AuditRecord): string[] {
  const facts = Object.entries(detail).flatMap(([key, value]) =>
    value === null ? [] : `${key} ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
  return [timeWords(Date.parse(at)), oneLine(actor, 40), action, oneLine(target, 40), oneLine(facts.join(", "), 120)];
}
