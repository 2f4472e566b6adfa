/** What users write for `defineAgent`. The AI SDK's own types fit these, and need not be installed. */

import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonObject } from "../base/json.js";
import type { AgentCall, Untyped } from "../suite/agent-call.js";
import type { SdkModel } from "../suite/helper-model.js";
import type { Access } from "../suite/options/access.js";
import type { Limits, ProposedCall } from "../suite/options/policy.js";
import type { Awaitable } from "../suite/types.js";

/** What a schema lets through: a Standard Schema's output, or the type of a schema of the AI SDK. */
export type Parsed<Schema> = Schema extends { readonly "~standard": { readonly types?: infer Types } }
  ? NonNullable<Types> extends StandardSchemaV1.Types<unknown, infer Output>
    ? Output
    : Untyped
  : Schema extends { _type: infer Type }
    ? Type
    : Untyped;

/** `true` lets the call run. */
export type Approver = (call: ProposedCall) => Awaitable<boolean>;

/** The second argument of a declared agent. A suite gives all of it but `approve` and `onText`. */
export interface DeclaredCall
  extends Partial<Pick<AgentCall, "history" | "context" | "state" | "dir" | "signal" | "threadId">> {
  /** Asked in place of the definition's. */
  approve?: Approver;
  /** Streams the agent's replies: it is told each piece of their text as it comes. Delegates stay silent. */
  onText?(piece: string): unknown;
}

/** The second argument of a tool: what the AI SDK gives, and the agent's own call. */
export interface DeclaredToolCall {
  toolCallId: string;
  messages: Untyped[];
  abortSignal?: AbortSignal;
  /** The same as `context`. */
  experimental_context?: unknown;
  context: Record<string, Untyped>;
  /** In a suite, what `setup` returned. */
  state: Untyped;
  /** In a suite, the attempt's own folder. */
  readonly dir: string | undefined;
  threadId: string | undefined;
}

/** A `tool()` of the AI SDK is one too. */
export interface AgentTool<Schema = Untyped> {
  description?: string;
  /** A Standard Schema, a JSON Schema or a schema of the AI SDK. Default: no arguments. */
  inputSchema?: Schema;
  /** Missing only on a tool that the provider runs. */
  execute?(args: Parsed<Schema>, call: DeclaredToolCall): unknown;
  needsApproval?: boolean | { ask(args: Parsed<Schema>, call: DeclaredToolCall): Awaitable<boolean> }["ask"];
  /** The tool changes nothing, and so runs in a shadow run. */
  readOnly?: boolean;
}

export interface AgentDefinition<Schemas = Record<string, Untyped>, OutputSchema = Untyped>
  extends Pick<Access, "readOnly" | "allowWrites">,
    Limits {
  /** Letters, digits, `-` and `_`. The policy and comparisons go by it. */
  name: string;
  /** Tells an agent that may delegate to this one when to do so. */
  description?: string;
  /** `"provider/model"`, with a built-in provider or one of the config's, or a model of the AI SDK. */
  model: string | SdkModel;
  instructions: string | ((call: Pick<DeclaredToolCall, "context" | "state">) => Awaitable<string>);
  tools?: { [Name in keyof Schemas]: AgentTool<Schemas[Name]> };
  /** Folders of skills, or of one skill each. Text is a path from the working folder. */
  skills?: string | URL | readonly (string | URL)[];
  delegates?: readonly DeclaredAgent<unknown>[];
  /** A schema for the answer, which is then an object. Default: the answer is text. */
  output?: OutputSchema;
  /** Decides the calls that need approval, its delegates' too. Default: they are denied. */
  approve?: Approver;
  /** The most model calls of its own for one answer. Default: 20. */
  maxSteps?: number;
  temperature?: number;
  maxOutputTokens?: number;
  /** By provider, as the AI SDK takes them. */
  providerOptions?: Record<string, JsonObject>;
}

export interface DeclaredAgent<Output = string> {
  /** Input that is not text is sent as JSON. */
  (input: Untyped, call?: DeclaredCall): Promise<Output>;
  readonly definition: Readonly<AgentDefinition>;
}
