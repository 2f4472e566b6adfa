import { extname } from "node:path";
import { parse } from "yaml";
import { stringifyJson } from "../../../base/json.js";
import { readText } from "../../../suite/files/source.js";

const MAX_MEGABYTES = 20;

/** The templates in a file. Lines of `---` divide those of a `.txt` file. */
export async function promptsIn(file: string): Promise<string[]> {
  const text = await readText(file, MAX_MEGABYTES);
  switch (extname(file)) {
    case ".txt":
      return text.split(/^[ \t]*---[ \t]*$/m).flatMap((part) => part.trim() || []);
    case ".jsonl":
      return text.split("\n").filter(Boolean);
    case ".yaml":
    case ".yml":
      try {
        return [stringifyJson(parse(text, { stringKeys: true }))];
      } catch {
        // With a slot outside quotes, it is YAML only once it is filled in.
        return [text];
      }
    default:
      return [text];
  }
}
