import { writeWhole } from "../base/files.js";
import { parseJsonOrThrow, stringifyJson } from "../base/json.js";
import type { CaseResult, RequestParts, RunHead, StoredRun } from "./format.js";
import { type ByteRange, RangeReader } from "./json-ranges.js";

/** A case as JSON: its own fields, and its attempts as the journal holds them. */
export interface CaseParts {
  fields: string;
  attempts: Buffer[];
}

export function partsOf({ attempts, ...fields }: CaseResult): CaseParts {
  return { fields: stringifyJson(fields), attempts: attempts.map((one) => Buffer.from(stringifyJson(one))) };
}

/** The head is indented for people, and each case takes one line. `requests` is read once the cases are written. */
export function writeArtifact(
  path: string,
  head: RunHead,
  cases: Iterable<CaseParts>,
  requests: RequestParts = {},
): StoredRun {
  const ranges: ByteRange[] = [];
  let offset = 0;
  const counted = <T extends string | Buffer>(piece: T): T => {
    offset += Buffer.byteLength(piece);
    return piece;
  };
  function* pieces(): Iterable<string | Buffer> {
    yield counted(`${stringifyJson(head, null, 2).slice(0, -2)},\n  "cases": [\n`);
    for (const { fields, attempts } of cases) {
      // Few and large pieces, since each costs more to hand over than to copy.
      const between = ranges.length > 0 ? "]},\n" : "";
      const start = offset + between.length;
      yield counted(`${between}${fields.slice(0, -1)},"attempts":[`);
      for (const [index, attempt] of attempts.entries()) {
        if (index > 0) yield counted(",");
        yield counted(attempt);
      }
      ranges.push([start, offset + 2]);
    }
    const rest = Object.keys(requests).length > 0 ? `,\n  "requests": ${stringifyJson(requests)}` : "";
    yield `${ranges.length > 0 ? "]}" : ""}\n  ]${rest}\n}\n`;
  }
  writeWhole(path, pieces());
  return { path, head, requests, cases: (indexes) => casesAt(path, ranges, indexes) };
}

export function* casesAt(
  path: string,
  ranges: readonly ByteRange[],
  indexes?: readonly number[],
): Iterable<CaseResult> {
  const reader = new RangeReader(path);
  try {
    for (const index of indexes ?? ranges.keys())
      yield parseJsonOrThrow(reader.read(ranges[index] as ByteRange).toString());
  } finally {
    reader.close();
  }
}
