import { readFileSync } from "node:fs";
import { join } from "node:path";

/** A finished run's journal as it was just before the artifact was written. */
export function journalIfKilled(folder: string) {
  const read = (name: string) => readFileSync(join(folder, name), "utf8");
  const lines = JSON.parse(read("run.json")).cases.flatMap(({ name, inputHash, gradingHash, kept, attempts }) =>
    attempts.map((attempt) => `${JSON.stringify({ name, inputHash, gradingHash, kept, attempt })}\n`),
  );
  return read("journal.jsonl").replace(/,"inArtifact":\{.*?\}/, "") + lines.join("");
}
