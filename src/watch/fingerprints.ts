/** Tells a change to some cases from a change to what all of them share. */

import { dirname, resolve } from "node:path";
import { StillpassError } from "../base/errors.js";
import { hashOf } from "../base/hash.js";
import { stringifyJson } from "../base/json.js";
import { Module } from "../suite/case-writer/module-syntax.js";
import { isYaml } from "../suite/files/source.js";
import type { CaseSpec, SuiteSpec } from "../suite/manifest.js";

export interface SuiteFingerprints {
  shared: string;
  ofCase(testCase: CaseSpec): string;
  /** The files that hold nothing but cases. */
  casesFiles: string[];
}

/** `text` is the suite's file as it was loaded. */
export function fingerprintsOf({ cases: _, casesFile, ...spec }: SuiteSpec, text: string): SuiteFingerprints {
  const { around = "", computed = "", imported } = isYaml(spec.file) ? {} : splitSource(spec.file, text);
  return {
    shared: hashOf([spec, around]),
    ofCase({ inputHash, gradingHash, variants, checks, expect }: CaseSpec): string {
      // The hashes hold a function's text, and not what it closes over in the code that builds the cases.
      const closure = computed && stringifyJson([checks, expect]).includes('"$code"') ? computed : "";
      return hashOf([inputHash, gradingHash, variants, closure]);
    },
    casesFiles: [casesFile ?? imported ?? []].flat(),
  };
}

/** Where the cases cannot be told apart from the code, all of the file is taken as code. */
function splitSource(file: string, text: string): { around?: string; computed?: string; imported?: string } {
  try {
    const module = new Module(file, text);
    const list = module.suite && module.fieldsOf(module.suite).get("cases");
    if (!list) return { around: text };
    const [start, end] = [list.start ?? 0, list.end ?? 0];
    const listed = list.type === "ArrayExpression" && list.elements.every((one) => one?.type === "ObjectExpression");
    const imports = [...text.matchAll(/^import (\w+) from ["'](\.[^"']*\.json)["']/gm)];
    const path = imports.find(([, name]) => list.type === "Identifier" && name === list.name)?.[2];
    return {
      around: text.slice(0, start) + text.slice(end),
      computed: listed ? "" : hashOf(text.slice(start, end)),
      imported: path && resolve(dirname(file), path),
    };
  } catch (thrown) {
    if (!StillpassError.is(thrown)) throw thrown;
    return { around: text };
  }
}
