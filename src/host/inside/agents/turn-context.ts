import { type JsonObject, parseJson, stringifyJson } from "../../../base/json.js";
import type { AgentCall } from "../../../suite/agent-call.js";

/** What an agent outside this host is told beside its input. A state that JSON cannot hold is left out. */
export function turnFacts(
  { history, context, state, threadId, caseName, repeat }: AgentCall,
  dir?: string,
): JsonObject {
  const facts = { history, context, threadId, caseName, repeat, dir };
  try {
    return parseJson(stringifyJson({ ...facts, state })) as JsonObject;
  } catch {
    return parseJson(stringifyJson(facts)) as JsonObject;
  }
}
