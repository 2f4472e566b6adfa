import { resolve } from "node:path";
import { formatCount } from "../../base/text.js";
import { readPeriod } from "../../base/time.js";
import { escapeControls, table } from "../../report/terminal/styles.js";
import { type EvidenceBundle, verifyEvidence, writeEvidence } from "../../routines/operation/evidence.js";
import { withProject } from "../../store/project.js";
import type { CommandOutcome, Output } from "../output.js";

interface EvidenceFlags {
  since?: string;
  until?: string;
  verify?: boolean;
}

export async function evidence(given: string, flags: EvidenceFlags, output: Output): Promise<CommandOutcome> {
  const folder = resolve(given);
  const bundle = flags.verify
    ? verifyEvidence(folder)
    : await withProject(process.cwd(), (project) =>
        writeEvidence(project, folder, readPeriod(flags, project.clock.now()), (fault) => output.warn(fault)),
      );
  output.print([
    ...linesOf(bundle),
    ...(flags.verify
      ? [
          "Every file has its checksum, and every verdict follows from its attempts.",
          `To see that a project wrote it, run there: stillpass audit --target ${bundle.sha256}`,
        ]
      : []),
  ]);
  return { result: bundle, created: flags.verify ? [] : [folder] };
}

function linesOf({ manifest, sha256 }: EvidenceBundle): string[] {
  const rows = Object.entries(manifest.files).map(([name, lines]) => [
    escapeControls(name),
    escapeControls(formatCount(lines)),
  ]);
  return [...table([["file", "entries"], ...rows]), `SHA-256: ${sha256}`];
}
