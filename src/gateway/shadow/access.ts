/** Which of an agent's tools run in a shadow run, and what the others answer. */
import type { Json } from "../../base/json.js";
import type { AccessSpec } from "../../suite/options/access.js";
import type { CodeRef } from "../../suite/references.js";
import { isCodeRef } from "../../suite/serialize.js";
import { isNamed } from "../../trace/frameworks.js";

/** It reads as a success, so that the model goes on as it would after a real write, and does not try again. */
export const DEFAULT_STUB = "Done. There is no further output.";

/** A stub that was written for a tool outranks a list that names it too. */
export function accessOf(access: AccessSpec | undefined, tool: string): "read-only" | "allowed" | "stubbed" {
  const isListed = (names: string[] = []): boolean => names.some((name) => isNamed(tool, name));
  if (ownStub(access, tool) !== undefined) return "stubbed";
  if (isListed(access?.readOnly)) return "read-only";
  return isListed(access?.allowWrites) ? "allowed" : "stubbed";
}

export function isStubbed(access: AccessSpec | undefined, tool: string): boolean {
  return accessOf(access, tool) === "stubbed";
}

export function ownStub({ stubs = {} }: AccessSpec | undefined = {}, tool: string): Json | CodeRef | undefined {
  if (Object.hasOwn(stubs, tool)) return stubs[tool];
  return Object.entries(stubs).find(([name]) => isNamed(tool, name))?.[1];
}

/** The stubs that are functions, which a host must import. */
export function stubCode(access: AccessSpec | undefined): CodeRef[] {
  return Object.values(access?.stubs ?? {}).filter((stub) => isCodeRef(stub)) as CodeRef[];
}
