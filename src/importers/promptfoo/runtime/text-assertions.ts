/** The assertions that look only at the answer. Each says whether it holds, and what was expected. */
import { isDeepStrictEqual } from "node:util";
import { distance } from "fastest-levenshtein";
import Papa from "papaparse";
import { parse } from "yaml";
import { asText, isObject, type Json, type JsonObject, parseJson } from "../../../base/json.js";
import { jsonIssues, showIssue } from "../../../base/schema.js";
import { CheckUndecided } from "../../../checks/undecided.js";
import { list, object, objects } from "../../../wire/index.js";
import { chosenProvider } from "./agent.js";

/** `expected` continues "expected the answer to". */
type Finding = [holds: boolean, expected: string];
type Given = { text: string; output: unknown; value: Json | undefined; threshold: number | undefined };
type TextAssertion = (given: Given) => Finding | Promise<Finding>;

const DEFAULT_DISTANCE = 5;
/** Stillpass takes a schema with properties to ask for an object, and promptfoo does not. */
const ANY_TYPE = ["object", "array", "string", "number", "boolean", "null"];
/** Each brace that opens no object costs a pass over the rest of the answer. */
const MAX_TRIES = 1000;

const containing =
  (mode: "one" | "any" | "all", fold = (text: string): string => text): TextAssertion =>
  ({ text, value }) => {
    const items = mode === "one" ? [String(value)] : itemsOf(value);
    const missing = items.filter((item) => !fold(text).includes(fold(item)));
    const holds = mode === "any" ? missing.length < items.length : missing.length === 0;
    const named = (holds || mode === "any" ? items : missing).map((item) => JSON.stringify(item)).join(", ");
    return [holds, `contain ${mode === "any" ? "one of " : ""}${named}`];
  };
const lower = (text: string): string => text.toLowerCase();

const validToolCalls: TextAssertion = async ({ output }) => {
  const calls = objects(list((isObject(output) ? output.tool_calls : output) as Json));
  const tools = objects(chosenProvider()?.parameters?.tools).map((tool) => object(tool.function));
  for (const call of calls) {
    const { name, arguments: args } = object(call.function);
    const tool = tools.find((one) => one.name === name);
    if (!tool) return [false, `call only the provider's tools, and not ${name}`];
    const [fits, expected] = await matchSchema([parseJson(String(args))], tool.parameters, `give ${name} JSON`);
    if (!fits) return [false, expected];
  }
  return [calls.length > 0, "call a tool with valid arguments"];
};

export const TEXT_ASSERTIONS: Record<string, TextAssertion> = {
  contains: containing("one"),
  "contains-any": containing("any"),
  "contains-all": containing("all"),
  icontains: containing("one", lower),
  "icontains-any": containing("any", lower),
  "icontains-all": containing("all", lower),
  equals: ({ text, value }) => [
    typeof value === "object" ? isDeepStrictEqual(value, parseJson(text)) : String(value) === text,
    `equal ${JSON.stringify(value)}`,
  ],
  "starts-with": ({ text, value }) => [text.startsWith(String(value)), `start with ${JSON.stringify(value)}`],
  regex: ({ text, value }) => [new RegExp(String(value)).test(text), `match /${value}/`],
  levenshtein: ({ text, value, threshold = DEFAULT_DISTANCE }) => [
    distance(text, String(value)) <= threshold,
    `be within ${threshold} edits of ${JSON.stringify(value)}`,
  ],
  "word-count": ({ text, value }) => {
    const count = text.match(/\S+/g)?.length ?? 0;
    const { min = 0, max = Infinity } = isObject(value) ? value : { min: value, max: value };
    if (Number.isNaN(Number(min) + Number(max)) || (isObject(value) && !("min" in value || "max" in value)))
      throw new CheckUndecided("needs a number, or `min` or `max`, as its value");
    return [count >= Number(min) && count <= Number(max), `have ${asText(value)} words, and it has ${count}`];
  },
  "is-json": ({ text, value }) => matchSchema([parseJson(text)], value, "be JSON"),
  "contains-json": ({ text, value }) => matchSchema(objectsIn(text), value, "contain a JSON object"),
  "is-valid-openai-tools-call": validToolCalls,
};

/** A text is a list between commas, with quotes around an item that holds one. */
function itemsOf(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.map(String);
  const line = String(value).replace(
    /("(?:[^"\\]|\\.)*")|\s*,\s*/g,
    (_, quoted?: string) => quoted?.replaceAll('\\"', '""') ?? ",",
  );
  return Papa.parse<string[]>(line.trim(), { delimiter: ",", newline: "\r" }).data.flat().filter(Boolean);
}

async function matchSchema(values: (Json | undefined)[], given: Json | undefined, expected: string): Promise<Finding> {
  const found = values.filter((value) => value !== undefined);
  if (!given || found.length === 0) return [found.length > 0, expected];
  const schema: JsonObject = typeof given === "string" ? parse(given) : given;
  const issues = await Promise.all(found.map((value) => jsonIssues({ type: ANY_TYPE, ...schema }, value)));
  const first = issues.includes(undefined) ? undefined : issues[0]?.[0];
  return [issues.includes(undefined), `${expected} that fits the schema${first ? ` (${showIssue(first)})` : ""}`];
}

/** promptfoo reads what stands between braces as YAML, so bare keys pass, and closes an object that was cut short. */
function objectsIn(text: string): Json[] {
  const found: Json[] = [];
  for (
    let start = text.indexOf("{"), tries = 0;
    start >= 0 && tries < MAX_TRIES;
    start = text.indexOf("{", start + 1)
  ) {
    let depth = 0;
    let end = text.length;
    for (const { 0: token, index } of text.slice(start).matchAll(/"(?:[^"\\\n]|\\.)*"|[{}]/g)) {
      depth += token === "{" ? 1 : token === "}" ? -1 : 0;
      if (depth > 0) continue;
      end = start + index + 1;
      break;
    }
    const candidate = text.slice(start, end) + "}".repeat(depth);
    try {
      found.push(parseJson(candidate) ?? parse(candidate, { logLevel: "error", uniqueKeys: false }));
      start = end - 1;
    } catch {
      tries++;
    }
  }
  return found;
}
