/** Adds a case to the user's own file, and leaves every other byte of it alone. */
import { dirname, resolve } from "node:path";
import { changedMeanwhile, editFile, readExact } from "../../base/edit-file.js";
import { EXIT, StillpassError, usageError } from "../../base/errors.js";
import { hashOf } from "../../base/hash.js";
import { canonicalJson, isObject, type Json, type JsonObject } from "../../base/json.js";
import { splitListKey } from "../case-file/read.js";
import { describe } from "../describe.js";
import { Faults } from "../faults.js";
import { nameCase } from "../names.js";
import { type CaseForm, caseSchema } from "../schema/case.js";
import { suiteSchema } from "../schema/suite.js";
import { jsonFlaw } from "../schema/values.js";
import { readYamlSource, withNewlines } from "../source.js";
import { reportIssues } from "../validate.js";
import { openCaseFile } from "./case-file.js";
import { CODE, openCode } from "./code.js";
import { CannotAdd, type Holder, type Pointer } from "./holder.js";
import { onLines } from "./literal.js";
import { addToYaml, yamlBlock } from "./yaml.js";

const YAML_FILE = /\.ya?ml$/i;

/** The file that holds a suite's cases. */
interface Home {
  file: string;
  open(text: string): Promise<Holder>;
  /** With the suite's own text, where that is another file. */
  hashWith(text: string): string;
}

/** Covers the suite's file and its file of cases. Take it when a case is shown, and hand it to `addCase`. */
export async function casesHash(suiteFile: string): Promise<string> {
  const home = await findHome(suiteFile).catch((thrown: unknown) => {
    if (thrown instanceof CannotAdd) return undefined;
    throw thrown;
  });
  return home ? home.hashWith(readExact(home.file)) : hashOf(readExact(suiteFile));
}

/**
 * Returns the file that was written, and its new hash. Names that only running the suite could tell are not seen, so
 * give those that are known as `takenNames`.
 */
export async function addCase(
  suiteFile: string,
  testCase: JsonObject,
  expectedHash: string,
  takenNames: Iterable<string> = [],
): Promise<{ file: string; hash: string }> {
  return withHome(suiteFile, testCase, async (home, data) => {
    let hash = "";
    await editFile(home.file, async (text) => {
      if (home.hashWith(text) !== expectedHash) throw changedMeanwhile(home.file);
      const holder = await openFor(home, text, data, takenNames);
      const changed = holder.adding(data);
      const readBack = await home.open(changed).catch(() => undefined);
      if (!readBack || meaningOf(readBack.cases) !== meaningOf([...holder.cases, data])) {
        throw new CannotAdd("it would not read back from this file as it is");
      }
      hash = home.hashWith(changed);
      return changed;
    });
    return { file: home.file, hash };
  });
}

/** `addCase` short of reading back and writing. Returns the file that it would write, and the hash to hand it. */
export function tryCase(
  suiteFile: string,
  testCase: JsonObject,
  takenNames: Iterable<string>,
): Promise<{ file: string; hash: string }> {
  return withHome(suiteFile, testCase, async (home, data) => {
    const text = readExact(home.file);
    (await openFor(home, text, data, takenNames)).adding(data);
    return { file: home.file, hash: home.hashWith(text) };
  });
}

async function withHome<Result>(
  suiteFile: string,
  testCase: JsonObject,
  work: (home: Home, data: JsonObject) => Promise<Result>,
): Promise<Result> {
  const data = plainCase(testCase, suiteFile);
  let file = suiteFile;
  try {
    const home = await findHome(suiteFile);
    file = home.file;
    return await work(home, data);
  } catch (thrown) {
    if (!(thrown instanceof CannotAdd)) throw thrown;
    const hint = `Add it by hand:\n${caseAsText(suiteFile, data)}`;
    throw usageError("case.paste-needed", `The case cannot be added: ${thrown.message}.`, { file, hint });
  }
}

async function openFor(home: Home, text: string, data: JsonObject, takenNames: Iterable<string>): Promise<Holder> {
  const holder = await home.open(text);
  const name = nameOf(data);
  if ([...takenNames].includes(name ?? "") || holder.cases.some((other) => nameOf(other) === name)) {
    const message = `The suite has a case named "${name}" already.`;
    throw new StillpassError(EXIT.conflict, {
      code: "case.exists",
      file: home.file,
      message,
      hint: "Choose another name.",
    });
  }
  return holder;
}

/** The case as an item of a list, in the language of the suite's file. */
export function caseAsText(suiteFile: string, testCase: JsonObject): string {
  if (YAML_FILE.test(suiteFile)) return `- ${yamlBlock(testCase).replace(/\n(?=.)/g, "\n  ")}`;
  return `${onLines(testCase, { ...CODE, braceGap: " ", gap: " ", trailingComma: true, unit: "  ", lineEnd: "\n" }, "")},`;
}

function plainCase(testCase: JsonObject, file: string): JsonObject {
  const data = describe(testCase, "suite") as JsonObject;
  const faults = new Faults();
  const place = { kind: "cases" as const, file, path: [], lineOf: () => undefined };
  const flaw = jsonFlaw(data);
  if (flaw) faults.add(place, "invalid", flaw.replace("\n", ". "));
  else reportIssues(caseSchema.safeParse(data).error?.issues ?? [], data, place, faults);
  if ("input" in data === "turns" in data) faults.add(place, "invalid", "needs either `input` or `turns`.");
  if (faults.count > 0) throw faults.toError();
  return data;
}

/** A case's other fields may be code, which cannot be validated from its source. */
function nameOf(value: unknown): string | undefined {
  if (!isObject(value)) return undefined;
  const { name, input, turns = [input], history, context, workdir } = value;
  if (!Array.isArray(turns) || ("name" in value && name === undefined)) return undefined;
  const form = { name: name === undefined ? name : String(name), history, context, workdir } as CaseForm;
  return nameCase(form, turns as Json[], (text) => text);
}

/** Equal for cases that differ only in short forms, such as one text for a list of one. */
function meaningOf(cases: unknown[]): string {
  return canonicalJson(cases.map((value) => caseSchema.safeParse(value).data ?? value));
}

async function findHome(suiteFile: string): Promise<Home> {
  const suiteText = readExact(suiteFile);
  const found = await openSuite(suiteFile, suiteText);
  if ("cases" in found) {
    return { file: suiteFile, open: (text) => openSuite(suiteFile, text) as Promise<Holder>, hashWith: hashOf };
  }
  const { path, key } = splitListKey(found.named);
  const file = resolve(dirname(suiteFile), path);
  const mapping = suiteSchema.shape.columns.safeParse(found.columns).data;
  if (!mapping) throw new CannotAdd("its `columns` are computed, or not valid");
  return {
    file,
    open: (text) => openCaseFile(file, text, key, mapping),
    hashWith: (text) => hashOf([suiteText, text]),
  };
}

async function openSuite(file: string, text: string): Promise<Holder | Pointer> {
  if (!YAML_FILE.test(file)) return openCode(file, text);
  const { value } = await readYamlSource(file, async () => withNewlines(text));
  const { cases, columns } = isObject(value) ? value : { cases: undefined, columns: undefined };
  if (typeof cases === "string") return { named: cases, columns: columns ?? {} };
  if (!Array.isArray(cases)) throw new CannotAdd("the suite has no list of `cases`");
  return { cases, adding: (testCase) => addToYaml(text, ["cases"], testCase) };
}
