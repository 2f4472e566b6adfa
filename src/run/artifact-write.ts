import { writeWhole } from "../base/files.js";
import type { CaseResult, RunHead, StoredRun } from "./artifact.js";
import { type Range, RangeReader } from "./json-split.js";

/** A case as JSON: its own fields, and its attempts as the journal holds them. */
export interface CaseParts {
  fields: string;
  attempts: Iterable<Buffer | string>;
}

/** The head is indented for people, and each case takes one line. */
export function writeArtifact(path: string, head: RunHead, cases: Iterable<CaseParts>): StoredRun {
  const ranges: Range[] = [];
  let offset = 0;
  const counted = <T extends string | Buffer>(piece: T): T => {
    offset += Buffer.byteLength(piece);
    return piece;
  };
  function* pieces(): Iterable<string | Buffer> {
    yield counted(`${JSON.stringify(head, null, 2).slice(0, -2)},\n  "cases": [\n`);
    for (const { fields, attempts } of cases) {
      if (ranges.length > 0) yield counted(",\n");
      const start = offset;
      yield counted(`${fields.slice(0, -1)},"attempts":[`);
      let first = true;
      for (const attempt of attempts) {
        if (!first) yield counted(",");
        first = false;
        yield counted(attempt);
      }
      yield counted("]}");
      ranges.push([start, offset]);
    }
    yield "\n  ]\n}\n";
  }
  writeWhole(path, pieces());
  return { path, head, cases: (indexes) => casesAt(path, ranges, indexes) };
}

export function* casesAt(path: string, ranges: readonly Range[], indexes?: readonly number[]): Iterable<CaseResult> {
  const reader = new RangeReader(path);
  try {
    for (const index of indexes ?? ranges.keys()) yield JSON.parse(reader.read(ranges[index] as Range).toString());
  } finally {
    reader.close();
  }
}
