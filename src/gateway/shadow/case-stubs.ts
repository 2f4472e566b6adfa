/** A case's own stubs. They go by a call's arguments too, and a call that none fits is left to the suite's rules. */
import { canonicalJson, isObject, type Json } from "../../base/json.js";
import { differences } from "../../checks/partial-match.js";
import type { CaseSpec } from "../../suite/manifest.js";
import type { CaseStub } from "../../suite/options/access.js";
import { isNamed } from "../../trace/frameworks.js";

/** Such a case is shadowed in any run. */
export function isAlwaysShadowed({ kept, stubs }: CaseSpec): boolean {
  return kept !== undefined || stubs !== undefined;
}

/** The stubs that answer such calls in turn: those that name the most arguments, and all with the same ones. */
export function stubsFor(stubs: CaseStub[] | undefined, tool: string, args: Json): CaseStub[] {
  const fitting = (stubs ?? []).filter(
    (stub) => isNamed(tool, stub.tool) && (!stub.args || differences(stub.args, args).length === 0),
  );
  const [best] = fitting.toSorted((a, b) => keysIn(b.args) - keysIn(a.args));
  return fitting.filter((stub) => canonicalJson(stub.args ?? {}) === canonicalJson(best?.args ?? {}));
}

/** At any depth. */
function keysIn(value: unknown): number {
  const items = isObject(value) || Array.isArray(value) ? Object.values(value) : [];
  return items.reduce((count: number, item) => count + keysIn(item), items.length);
}

export function hasCaseStub(stubs: CaseStub[] | undefined, tool: string, args: Json): boolean {
  return stubsFor(stubs, tool, args).length > 0;
}

/** The last one also answers every later call. `used` holds those that have answered in the attempt. */
export function takeStub(fitting: CaseStub[], used: Set<CaseStub>): CaseStub | undefined {
  const stub = fitting.find((one) => !used.has(one)) ?? fitting.at(-1);
  if (stub) used.add(stub);
  return stub;
}
