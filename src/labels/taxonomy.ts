/** The project's closed list of tags for why an attempt failed. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { EXIT, type Fault, StillpassError } from "../base/errors.js";
import { isObject } from "../base/json.js";
import { readYamlSource } from "../suite/files/source.js";
import { KEBAB_CASE } from "../suite/spelling.js";

export interface FailureTag {
  tag: string;
  description?: string;
}

const EXAMPLE = "Write `tags:`, and under it entries such as `- { tag: wrong-tool, description: ... }`.";

export function taxonomyFile(root: string): string {
  return join(root, "evals", "failure-taxonomy.yaml");
}

function invalid(faults: Omit<Fault, "code">[]): StillpassError {
  return new StillpassError(
    EXIT.usage,
    faults.map((fault) => ({ ...fault, code: "taxonomy.invalid" })),
  );
}

/** Without the file there are no tags. */
export async function readTaxonomy(file: string): Promise<FailureTag[]> {
  if (!existsSync(file)) return [];
  const { value, lineOf } = await readYamlSource(file).catch((thrown: unknown) => {
    throw StillpassError.is(thrown) ? invalid(thrown.faults) : thrown;
  });
  if (!isObject(value) || !Array.isArray(value.tags)) {
    throw invalid([{ file, line: lineOf?.(["tags"]), message: "The file has no list of `tags`.", hint: EXAMPLE }]);
  }
  const tags = new Map<string, FailureTag>();
  const faults: Omit<Fault, "code">[] = [];
  for (const [index, entry] of value.tags.entries()) {
    const { tag, description } = isObject(entry) ? entry : { tag: entry, description: undefined };
    const refuse = (message: string, hint?: string): unknown =>
      faults.push({ file, line: lineOf?.(["tags", index]), message, hint });
    if (typeof tag !== "string") refuse("This entry has no `tag`.", EXAMPLE);
    else if (!KEBAB_CASE.test(tag)) refuse(`The tag "${tag}" must be in lower case with hyphens, as in wrong-tool.`);
    else if (tags.has(tag)) refuse(`The tag "${tag}" is listed twice.`);
    else if (typeof (description ?? "") !== "string") refuse(`The description of "${tag}" must be text.`);
    else tags.set(tag, { tag, description: (description ?? undefined) as string | undefined });
  }
  if (faults.length > 0) throw invalid(faults);
  return [...tags.values()];
}
