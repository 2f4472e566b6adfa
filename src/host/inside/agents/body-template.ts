/** The body that is posted to an agent's URL. */
import { asText, type Json, mapStrings, stringifyJson } from "../../../base/json.js";
import type { AgentCall } from "../../../suite/agent-call.js";
import { pointInto } from "./pointer.js";
import { turnFacts } from "./turn-context.js";

const DEFAULT_BODY = { input: "{{input}}", history: "{{history}}", context: "{{context}}" };
const SLOT = /\{\{\s*([\w.-]+)\s*\}\}/g;
const SLOT_NAMES = ["input", "history", "messages", "uiMessages", "context", "state", "threadId", "caseName", "repeat"];

/** Throws on an unknown slot. `hasDir`: the agent runs on this machine, so the attempt's folder is of use to it. */
export function bodyTemplate(template: Json = DEFAULT_BODY, hasDir = false): (input: Json, call: AgentCall) => string {
  const known = hasDir ? [...SLOT_NAMES, "dir"] : SLOT_NAMES;
  const paths = Array.from(stringifyJson(template).matchAll(SLOT), ([, path = ""]) => path);
  const unknown = paths.find((path) => !known.includes(path.split(".")[0] ?? ""));
  if (unknown) throw new Error(`The agent's body holds {{${unknown}}}, which is none of ${known.join(", ")}.`);

  return (input, call) => {
    const messages = chatMessages(input, call);
    const uiMessages = messages.map(({ role, content }, at) => ({
      id: `${call.threadId}-${at}`,
      role,
      parts: [{ type: "text", text: content }],
    }));
    const values = { ...turnFacts(call, paths.includes("dir") ? call.dir : undefined), input, messages, uiMessages };
    return stringifyJson(fill(template, values));
  };
}

function chatMessages(input: Json, { history }: AgentCall): { role: string; content: string }[] {
  const turns = history.flatMap((turn) => [turn.input, turn.output]);
  return [...turns, input].map((said, at) => ({ role: at % 2 === 0 ? "user" : "assistant", content: asText(said) }));
}

/** A string that is one slot becomes the value itself. Values are never read as templates again. */
function fill(template: Json, values: Json): Json {
  return mapStrings(template, (text) => {
    const [only] = [...text.matchAll(SLOT)];
    if (only?.[0] === text) return pointInto(values, only[1] ?? "") ?? null;
    return text.replace(SLOT, (_slot, path: string) => asText(pointInto(values, path)));
  });
}
