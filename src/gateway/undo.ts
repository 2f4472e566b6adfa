/** What the gateway changes in an agent's requests to undo edits. */
import type { Json } from "../base/json.js";
import type { TextPatch } from "../base/patches.js";
import { wordSet } from "../base/similarity.js";
import type { Message, ToolSpec } from "../wire/index.js";

/** The patches are of `text`, and are moved to where a request has the same words. */
interface TextUndo {
  text: string;
  patches: TextPatch[];
}

export type RequestUndo =
  | ({ kind: "instructions" } & TextUndo)
  /** `count` is how many messages `text` was joined from. */
  | ({ kind: "message"; count: number } & TextUndo)
  | ({ kind: "tool-description"; tool: string } & TextUndo)
  | { kind: "tool-schema"; tool: string; schema: Json }
  | { kind: "tool-added"; tool: string }
  | { kind: "model"; from: string; to: string }
  | { kind: "parameter"; path: string[]; value: Json | undefined }
  /** `args` is canonical JSON. */
  | ({ kind: "tool-result"; tool: string; args: string } & TextUndo);

/** `edit` is its index among the edits. */
export type EditUndo = RequestUndo & { edit: number };

/** The standing part of the requests of one agent or delegate. */
export interface PromptUndo {
  words: ReadonlySet<string>;
  undos: EditUndo[];
  /** Its case did not meet its earlier version, so its edits are known only from other cases. */
  isUnpaired?: boolean;
}

export interface CaseUndo {
  prompts: PromptUndo[];
  /** Those of its messages and its tools' results, which hold for any of its prompts. */
  undos: EditUndo[];
}

/** The edits that an arm undoes. */
export interface Undo {
  /** By the name of the case. */
  cases: ReadonlyMap<string, CaseUndo>;
  /** For any case. With an edit undone, an agent may call a delegate that it did not call in that case before. */
  others: readonly PromptUndo[];
  undone: ReadonlySet<number>;
}

/** Two requests are of one agent when most of these are the same. */
export function promptWords(instructions: string, tools: readonly ToolSpec[], model: string): Set<string> {
  return new Set([...wordSet(instructions), ...tools.map(({ name }) => `tool ${name}`), `model ${model}`]);
}

/** What stands between two messages that are compared as one text. */
export const BETWEEN_MESSAGES = "\n\n";

export const joinedText = (messages: readonly Message[]): string =>
  messages.map(({ text }) => text).join(BETWEEN_MESSAGES);

/** The instructions are the system messages with which a request begins. */
export function splitAtInstructions(messages: readonly Message[]): [instructions: Message[], rest: Message[]] {
  const end = messages.findIndex(({ role }) => role !== "system");
  return end < 0 ? [[...messages], []] : [messages.slice(0, end), messages.slice(end)];
}
