/** The body that is posted to an agent's URL. */

import { asText, type Json, mapStrings, stringifyJson } from "../../../base/json.js";
import { isInputFile, replaceAll } from "../../../base/media.js";
import { pointInto } from "../../../base/pointer.js";
import { messageOf } from "../../../base/text.js";
import type { AgentCall } from "../../../suite/agent-call.js";
import { asUserMessage, dataUrlOf, type PromptMessage, partsOf, writeChatMessage } from "../../../wire/index.js";
import { AttemptAborted } from "../attempt/context.js";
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

  const wantsMessages = paths.some((path) => /^(messages|uiMessages)\b/.test(path));

  return (input, call) => {
    const said = wantsMessages ? conversation(input, call) : [];
    const uiMessages = said.map((message, at) => ({
      id: `${call.threadId}-${at}`,
      role: message.role,
      parts: uiParts(message),
    }));
    const facts = { ...turnFacts(call, paths.includes("dir") ? call.dir : undefined), input };
    // A path of this machine means nothing to another.
    const values = hasDir ? facts : replaceAll(facts, isInputFile, ({ path: _, ...file }) => file);
    return stringifyJson(fill(template, { ...values, messages: said.map(writeChatMessage), uiMessages }));
  };
}

function conversation(input: Json, { history }: AgentCall): PromptMessage[] {
  try {
    const past = history.flatMap((turn): PromptMessage[] => [
      asUserMessage(turn.input),
      { role: "assistant", text: asText(turn.output) },
    ]);
    return [...past, asUserMessage(input)];
  } catch (thrown) {
    const reason = `${messageOf(thrown)}, so no message can hold it. Put {{input}} in the agent's body.`;
    throw new AttemptAborted({ status: "error", reason, retry: "never" });
  }
}

function uiParts(message: PromptMessage): Json[] {
  return partsOf<Json>(
    message,
    (text) => ({ type: "text", text }),
    (media) => ({ type: "file", mediaType: media.mediaType, filename: media.name ?? "", url: dataUrlOf(media) }),
  );
}

/** A string that is one slot becomes the value itself. Values are never read as templates again. */
function fill(template: Json, values: Json): Json {
  return mapStrings(template, (text) => {
    const [only] = [...text.matchAll(SLOT)];
    if (only?.[0] === text) return pointInto(values, only[1] ?? "") ?? null;
    return text.replace(SLOT, (_slot, path: string) => asText(pointInto(values, path)));
  });
}
