/** The values of a JSON or JSON Lines file of any size. */
import { Tokenizer, TokenParser } from "@streamparser/json";
import { exactInteger, parseJson } from "../../base/json.js";
import { lineSplitter } from "../../base/lines.js";
import { messageOf } from "../../base/text.js";
import { RESOURCE_LISTS, SCOPE_LISTS } from "../otlp/request.js";
import { type Bytes, ImportError, MAX_PIECE_SIZE, tooLarge } from "./bytes.js";

/** A line is left as text, so that another thread may parse it. */
export type JsonValueAt = { line?: number } & ({ value: unknown } | { text: string });

/** A larger document is taken apart as it is read. */
const MAX_WHOLE_SIZE = 2 ** 23;

/** Yields what each chunk of the file completes. */
export async function* jsonValues(bytes: Bytes): AsyncIterable<(JsonValueAt | ImportError)[]> {
  const head = await bytes.peek(MAX_WHOLE_SIZE);
  const found: (JsonValueAt | ImportError)[] = [];
  const feed = readerFor(new TextDecoder().decode(head), head.length < MAX_WHOLE_SIZE, found);
  const decoder = new TextDecoder();
  try {
    for await (const chunk of bytes.rest()) {
      feed(decoder.decode(chunk, { stream: true }));
      yield found.splice(0);
    }
    feed(undefined);
  } catch (thrown) {
    if (!(thrown instanceof ImportError)) throw thrown;
    found.push(thrown);
  }
  yield found;
}

/** `undefined` is the end. */
type ParserFeed = (text: string | undefined) => void;

function readerFor(head: string, isWhole: boolean, found: (JsonValueAt | ImportError)[]): ParserFeed {
  const [first = "", second = ""] = head.trimStart().split(/\s*\n/, 2);
  const endsInHead = isWhole || second !== "";
  // The first line of a log may be torn too.
  const isLines =
    endsInHead &&
    (parseJson(first) !== undefined || (second[0] === "{" && first.length > 1 && parseJson(second) !== undefined));
  if (isLines) return lineReader(found);
  return documentReader(isWhole ? ["$"] : first[0] === "[" ? ["$.*"] : undefined, found);
}

function lineReader(found: (JsonValueAt | ImportError)[]): ParserFeed {
  let [line, unended] = [0, 0];
  const split = lineSplitter((text) => {
    line++;
    unended = 0;
    if (text.trim() !== "") found.push({ text, line });
  });
  return (text = "\n") => {
    unended += text.length;
    split(text);
    if (unended > MAX_PIECE_SIZE) throw tooLarge("the line", line + 1);
  };
}

const OTLP_PARTS = RESOURCE_LISTS.flatMap((list) => [
  `$.${list}.*.resource`,
  ...SCOPE_LISTS.map((scopes) => `$.${list}.*.${scopes}.*.spans.*`),
  `$.${list}.*.scopeLogs.*.logRecords.*`,
]);

/** Keeps every digit of a long id, as `parseJson` does. */
class ExactTokenizer extends Tokenizer {
  protected override parseNumber(text: string): number {
    return /^-?\d{16,}$/.test(text) ? (exactInteger(text) as number) : Number(text);
  }
}

/** Without `paths` it is an export request, and each span comes out as a request of its own. */
function documentReader(paths: string[] | undefined, found: (JsonValueAt | ImportError)[]): ParserFeed {
  const tokenizer = new ExactTokenizer({ separator: "" });
  const parser = new TokenParser({ paths: paths ?? OTLP_PARTS, keepStack: false, separator: "" });
  tokenizer.onToken = (token) => parser.write(token);
  let [line, unended, seen] = [1, 0, false];
  let group: { at: unknown; resource?: unknown; items: unknown[]; isLogs?: boolean } = { at: undefined, items: [] };
  const release = (): void => {
    const { resource, items, isLogs } = group;
    const scopes = isLogs ? { scopeLogs: [{ logRecords: items }] } : { scopeSpans: [{ spans: items }] };
    if (items.length > 0) found.push({ value: { resourceSpans: [{ resource, ...scopes }] }, line });
    group.items = [];
    unended = 0;
  };
  parser.onValue = ({ value, key, stack }) => {
    seen = true;
    if (paths) {
      found.push({ value, line });
      unended = 0;
      return;
    }
    // Spans wait for their resource, which may hold their labels.
    const at = stack[2]?.key;
    const isLogs = stack[1]?.key === "resourceLogs";
    if (at !== group.at || isLogs !== group.isLogs || (key === "resource" && group.resource)) {
      release();
      group = { at, items: [], isLogs };
    }
    if (key === "resource") group.resource = value;
    else group.items.push(value);
  };
  return (text) => {
    try {
      for (const piece of text?.split(/(?<=\n)/) ?? []) {
        tokenizer.write(piece);
        if (piece.endsWith("\n")) line++;
      }
      if (text === undefined) for (const stage of [tokenizer, parser]) if (!stage.isEnded) stage.end();
    } catch (thrown) {
      const why =
        text === undefined ? "it ends too early" : messageOf(thrown).replace(/ (at (chunk )?position|in state).*/s, "");
      throw new ImportError(`it is not valid JSON: ${why}`, line);
    }
    unended += text?.length ?? 0;
    if (!paths && (group.resource || text === undefined)) release();
    if (unended > MAX_PIECE_SIZE) throw tooLarge("one value of it", line);
    if (text === undefined && !paths && !seen) found.push({ value: undefined, line: 1 });
  };
}
