/** One attempt's calls, as far as a later run needs them: to reuse their replies, and to say what it asks otherwise. */
import { type JsonObject, stringifyJson } from "../../base/json.js";
import type { Masker } from "../../base/mask.js";
import { MIN_KEY_LENGTH } from "../../base/secrets.js";
import type { Pattern } from "../../suite/references.js";
import type { Exchange } from "../../trace/conversation.js";
import { gapIn } from "../../trace/gaps.js";
import type { Trace } from "../../trace/types.js";
import { DIALECTS, type ModelReply, readWholeReply } from "../../wire/index.js";
import { decodeBody, encodeBody } from "../cassette/format.js";
import { daysAround, volatileReplacer } from "../cassette/request-key.js";
import { localsOf, Scrubber } from "../cassette/scrubber.js";
import { ownKeys } from "../client-variables.js";
import type { GatewayRequest, GatewayResponse } from "../messages.js";
import { type Follow, type Followed, Follower } from "./follower.js";
import { usesProviderState } from "./provider-state.js";
import { hashesOf, keyed, keyIdOf, type Normalizers, type RequestSettings, settingsOf } from "./request-hashes.js";
import { SecretFinder } from "./secret-finder.js";
import {
  MAX_REPLY_BYTES,
  packReplies,
  type RequestHashes,
  type StoredCall,
  type StoredReplies,
  type StoredReply,
} from "./stored-replies.js";

export interface CallLogOptions {
  masker: Masker;
  ignore: Pattern[];
  project: string;
  scratch: string;
  /** Keys the hashes where the provider has no API key. It stays on this machine. */
  localSecret(): string;
  /** False where replies say nothing of the model, as under chaos. */
  keepsReplies: boolean;
}

/** Model calls that had the same instructions, tools and parameters. */
export interface RequestGroup extends RequestSettings {
  steps: string[];
  /** The step whose messages hold the instructions. */
  instructions: string;
}

export interface LoggedCalls {
  requests?: RequestGroup[];
  replies?: string;
  followed?: Followed;
}

/** What an attempt stores beside its trace. */
interface Report {
  turns: unknown[];
  checks: unknown[];
  reason?: string;
}

/** A call on its way. The steps that it passes fill it in. */
export interface LoggedCall {
  readonly hashes: RequestHashes;
  readonly settings: RequestSettings | undefined;
  readonly helper: string | undefined;
  readonly startMs: number;
  /** The request, where the trace does not show its words. */
  readonly untraced: Buffer | undefined;
  readonly request: Pick<GatewayRequest, "conversation" | "json">;
  reused?: StoredReply;
  exchange?: Exchange;
  answer?: Pick<GatewayResponse, "status" | "headers">;
  pieces: Uint8Array[];
  ended?: { reply: ModelReply; usd: number | null; endMs: number };
}

/** OpenAI pads each event with random text, which no client reads and nothing can compress. */
const PADDING = /(?<=[,{]"obfuscation":")[^"\\]*/g;

export class CallLog {
  readonly follower: Follower | undefined;
  timedOut = false;
  readonly #options: CallLogOptions;
  readonly #attempt: string;
  readonly #calls: LoggedCall[] = [];
  #madeScrubber: Scrubber | undefined;
  #apiKey: string | undefined;
  /** Set at the first call that uses a provider's state. `byChance`: a reply had come before it. */
  #providerState: Pick<StoredReplies, "unusable" | "byChance"> | undefined;

  constructor(options: CallLogOptions, attempt: string, follow: Follow | undefined) {
    this.#options = options;
    this.#attempt = attempt;
    this.follower = follow && new Follower(follow);
  }

  get #scrubber(): Scrubber {
    const { masker, project, scratch } = this.#options;
    this.#madeScrubber ??= new Scrubber(masker, localsOf(project, scratch, this.#attempt));
    return this.#madeScrubber;
  }

  /** The first provider's API key, which every machine that runs the suite has, and no artifact. */
  readonly #secret = (): string => this.#apiKey || this.#options.localSecret();

  /** `earlier` is missing for a call that is not the agent's. The result's `reused` is set if a stored reply answers it. */
  begin(
    call: GatewayRequest,
    helper: string | undefined,
    earlier: readonly Exchange[] | undefined,
    startMs: number,
  ): LoggedCall {
    const { conversation, json, body } = call;
    this.#apiKey ??= apiKeyOf(call);
    if (usesProviderState(call, (id) => this.#calls.some((own) => own.ended?.reply.id === id)))
      this.#providerState ??= this.#unusable("provider-state");
    const normalizers: Normalizers = {
      portable: (text) => this.#scrubber.portable(text),
      blank: volatileReplacer(daysAround(Date.now()), this.#options.ignore, true),
    };
    const settings = settingsOf(call);
    const hashes = hashesOf(call, settings, earlier ?? [], normalizers);
    hashes.parts = this.#withMaskedNames(hashes.parts);
    const reused = this.follower?.answer(hashes, helper, earlier !== undefined, this.#secret);
    const untraced = conversation && earlier ? undefined : body;
    // Only a chain of stored replies needs its requests again.
    const chains = reused && conversation && DIALECTS[conversation.dialect].withStoredHistory;
    const request = { conversation, json: chains ? json : undefined };
    const logged: LoggedCall = { hashes, settings, helper, startMs, untraced, request, reused, pieces: [] };
    this.#calls.push(logged);
    return logged;
  }

  /** A stored reply as this attempt's client must get it. */
  restored({ body }: StoredReply, { conversation, json }: Pick<GatewayRequest, "conversation" | "json">): Buffer {
    const text = this.#scrubber.restored(body, []);
    return Buffer.from((conversation && json && DIALECTS[conversation.dialect].withEcho?.(text, json)) ?? text);
  }

  /** A live request that names reused replies, with those written out. The provider may not have them. */
  withReusedHistory({ conversation, json }: GatewayRequest): JsonObject | undefined {
    const dialect = conversation && DIALECTS[conversation.dialect];
    if (!json || !dialect?.withStoredHistory) return json;
    const earlier = this.#calls.flatMap(({ reused, request }) => {
      const reply = reused && request.json && readWholeReply(dialect.editor, this.restored(reused, request))?.native;
      return reply && request.json ? [{ request: request.json, reply }] : [];
    });
    return earlier.length > 0 ? dialect.withStoredHistory(json, earlier) : json;
  }

  finish(trace: Trace | null, report: Report): LoggedCalls {
    const isPartial = gapIn(trace, "model-calls") !== undefined;
    const followed = this.follower?.end({ isPartial, answered: report.turns.length > 0 });
    if (this.#calls.length === 0 && !isPartial) return { followed };
    const requests = groupsOf(this.#calls);
    if (!this.#options.keepsReplies) return { requests };
    const unusable = this.#providerState ?? (isPartial ? this.#unusable("unseen-calls") : undefined);
    return {
      requests,
      followed,
      replies: unusable ? packReplies({ calls: [], ...unusable }) : this.#packed(trace, requests, report),
    };
  }

  #unusable(unusable: StoredReplies["unusable"]): Pick<StoredReplies, "unusable" | "byChance"> {
    return { unusable, byChance: this.#calls.some(({ ended }) => ended) || undefined };
  }

  #packed(trace: Trace | null, requests: RequestGroup[], { turns, checks, reason }: Report): string {
    const kept = this.#calls.filter((call, at) => isWhole(call) || !wasRetried(call, this.#calls.slice(at + 1)));
    const replies = kept.map((call) => (isWhole(call) ? this.#replyOf(call) : undefined));
    const secrets = new SecretFinder(this.#options.masker, {
      asked: [stringifyJson([trace?.steps, requests]), ...kept.flatMap(({ untraced }) => untraced?.toString() ?? [])],
      said: kept.flatMap(({ ended }, at) => [stringifyJson(ended?.reply ?? null), replies[at]?.body ?? ""]),
      reported: stringifyJson([turns, checks, reason]),
    });
    const needsAccount = kept.some(({ request: { conversation } }, at) =>
      conversation ? DIALECTS[conversation.dialect].keepsPartOfReply?.(replies[at]?.body ?? "") : false,
    );
    const secret = needsAccount || secrets.inRequests ? this.#secret() : undefined;
    const calls = kept.map(
      ({ hashes, helper, request }, at): StoredCall => ({
        ...(secret === undefined ? hashes : keyed(hashes, secret)),
        helper,
        reply: secrets.inReply(request.conversation?.dialect, replies[at]) ? undefined : replies[at],
      }),
    );
    return packReplies({ calls, keyId: secret && keyIdOf(secret), timedOut: this.timedOut || undefined });
  }

  /** A stream keeps its pieces, so that code which joins them wrongly fails as it would live. */
  #replyOf({ reused, answer, ended, pieces, startMs, request: { conversation } }: LoggedCall): StoredReply | undefined {
    if (reused || !answer || !ended) return reused;
    const { status, headers } = answer;
    const contentType = headers["content-type"] ?? "";
    const bytes = Buffer.concat(pieces);
    const isStream = conversation?.request.stream === true;
    if (bytes.length > MAX_REPLY_BYTES || (isStream && conversation.request.alternatives)) return undefined;
    const said = stringifyJson(ended.reply);
    const splitsPath = isStream && this.#scrubber.portable(said) !== said;
    const joined = splitsPath ? decodeBody({ status, ...encodeBody(conversation.dialect, contentType, bytes) }) : bytes;
    const text = joined.toString().replace(PADDING, "");
    if (text.includes("\ufffd")) return undefined;
    const body = this.#scrubber.portable((conversation && DIALECTS[conversation.dialect].withEcho?.(text, {})) ?? text);
    const times = { at: Math.floor(Date.now() / 1000), startMs: Math.round(startMs), endMs: Math.round(ended.endMs) };
    return { status, contentType, body, usd: ended.usd, ...times };
  }

  #withMaskedNames(parts: Record<string, string>): Record<string, string> {
    const { masker } = this.#options;
    return masker.mayApplyTo(Object.keys(parts).join())
      ? Object.fromEntries(Object.entries(parts).map(([name, hash]) => [masker.text(name), hash]))
      : parts;
  }
}

function apiKeyOf({ upstream, path, headers }: GatewayRequest): string {
  return [...ownKeys(path, headers), ...upstream.keys.values()].find((key) => key.length >= MIN_KEY_LENGTH) ?? "";
}

/** A refusal of the request itself would come again. An outage or a rate limit would not. */
function isWhole({ reused, ended }: LoggedCall): boolean {
  return reused !== undefined || (ended !== undefined && (ended.reply.error?.kind ?? "request") === "request");
}

function wasRetried({ hashes }: LoggedCall, later: LoggedCall[]): boolean {
  return later.some((call) => call.hashes.loose === hashes.loose && isWhole(call));
}

function groupsOf(calls: LoggedCall[]): RequestGroup[] {
  const groups: (RequestGroup & { text: string })[] = [];
  for (const { exchange, settings } of calls) {
    if (!exchange || !settings) continue;
    const { step, instructions: text } = exchange;
    const told = groups.filter((group) => group.text === text);
    const same = told.find(({ tools, parameters }) => tools === settings.tools && parameters === settings.parameters);
    if (same) same.steps.push(step.id);
    else groups.push({ steps: [step.id], instructions: told[0]?.instructions ?? step.id, ...settings, text });
  }
  return groups.map(({ text: _, ...group }) => group);
}
