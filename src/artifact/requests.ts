/** The tools and parameters of a run's model calls. Each is stored once, and attempts name it by its hash. */
import { hash } from "node:crypto";
import { type Json, type JsonObject, parseJsonOrThrow, stringifyJson } from "../base/json.js";
import type { Masker } from "../base/mask.js";
import type { RequestGroup } from "../gateway/index.js";
import type { ModelStep } from "../trace/types.js";
import type { ToolSpec } from "../wire/index.js";
import type { Attempt, RequestParts, StoredRun } from "./format.js";

/** Tools that differ in every attempt would otherwise fill the memory. Further ones are unknown. */
const MAX_BYTES = 16 * 2 ** 20;

export interface StepRequest {
  step: ModelStep;
  instructions: string;
  /** Missing when unknown, as in a run of 0.1.0. */
  tools?: ToolSpec[];
  parameters?: JsonObject;
}

/** What each model call of an attempt was sent beside its conversation. */
export function requestsOf({ requests: parts = {} }: Pick<StoredRun, "requests">, attempt: Attempt): StepRequest[] {
  const steps = attempt.trace?.steps.filter((step) => step.kind === "model") ?? [];
  const byId = new Map(steps.map((step) => [step.id, step]));
  const groups = new Map(attempt.requests?.flatMap((group) => group.steps.map((id) => [id, group] as const)));
  const lastByParent = new Map<string | null, string>();
  return steps.map((step) => {
    const group = groups.get(step.id);
    const holder = byId.get(group?.instructions ?? "");
    // A step holds only the messages that are new, so without a group it has the instructions of the step before.
    const instructions = systemText(holder ?? step) || (holder ? "" : (lastByParent.get(step.parent) ?? ""));
    lastByParent.set(step.parent, instructions);
    const [tools, parameters] = [group?.tools, group?.parameters].map((id) => parts[id ?? ""]);
    return { step, instructions, tools, parameters } as StepRequest;
  });
}

function systemText({ messages }: ModelStep): string {
  const end = messages.findIndex(({ role }) => role !== "system");
  return messages
    .slice(0, end < 0 ? undefined : end)
    .map(({ text }) => text)
    .join("\n\n");
}

/** The hashes by which an attempt names its parts. */
export function partsNamedBy({ requests = [] }: Pick<Attempt, "requests">): string[] {
  return requests.flatMap(({ tools, parameters }) => [tools, parameters]);
}

/** A running experiment's parts. */
export class RequestStore {
  readonly parts: RequestParts = {};
  readonly #ids = new Map<string, string>();
  readonly #masker: Masker;
  readonly #onNew: (id: string, part: Json) => void;
  #bytes = 0;

  constructor(masker: Masker, onNew: (id: string, part: Json) => void) {
    this.#masker = masker;
    this.#onNew = onNew;
  }

  /** The groups with hashes in place of their JSON. */
  stored(groups: RequestGroup[]): RequestGroup[] {
    return groups.map((group) => ({
      ...group,
      tools: this.#idOf(group.tools),
      parameters: this.#idOf(group.parameters),
    }));
  }

  /** Takes over the parts of a run whose attempts this one holds. The masks may have grown since. */
  addAll(parts: RequestParts = {}): void {
    for (const [id, part] of Object.entries(parts))
      this.#add(id, parseJsonOrThrow(maskedPart(stringifyJson(part), this.#masker)));
  }

  #idOf(json: string): string {
    const known = this.#ids.get(json);
    if (known !== undefined || this.#bytes > MAX_BYTES) return known ?? "";
    const masked = maskedPart(json, this.#masker);
    const id = hash("sha256", masked).slice(0, 12);
    this.#bytes += json.length;
    this.#ids.set(json, id);
    this.#add(id, parseJsonOrThrow(masked));
    return id;
  }

  #add(id: string, part: Json): void {
    if (id in this.parts) return;
    this.parts[id] = part;
    this.#onNew(id, part);
  }
}

export function maskedPart(json: string, masker: Masker): string {
  const part = parseJsonOrThrow(json);
  return masker.json(part, (own) => own.value(part));
}
