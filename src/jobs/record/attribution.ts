/**
 * Whose a call is. Behind a shared limiter or queue, async context names the wrong job, or none, and nothing shows that
 * there is such a queue, or code outside any job that shares it. So what a call says must bear its place out.
 */
import { toJson } from "../../host/index.js";
import type { ToolStep } from "../../trace/types.js";
import type { ModelRequest } from "../../wire/index.js";
import { type JobScope, type OpenJob, openJobs, textsIn } from "./open-job.js";
import { warn } from "./warnings.js";

/** Shorter texts, such as "yes", turn up in unrelated prompts too, unless they are ids. */
const CONVINCING_QUOTE = 12;
const ID = /^(?=.*[\d@]).{4,}$/;
const LATEST_STEPS = 20;

const isDistinctiveText = (text: string): boolean => text.length >= CONVINCING_QUOTE || ID.test(text);

/** A call has been seen to run in another job's context than its own, or in none. */
let isContextLost = false;

interface SeenText {
  /** Where an input would be quoted. */
  asked: string[];
  all: string[];
  /** The name of a step, which a model may have asked for. */
  name?: string;
}

export function scopeOfCall(
  { messages, previousId }: ModelRequest,
  context: JobScope | undefined,
): JobScope | undefined {
  return placeOf(context, () => {
    // Earlier turns may well hold what another person is asking now.
    const turn = messages.slice(
      messages.findLastIndex((one) => one.role === "assistant" && !one.toolCalls?.length) + 1,
    );
    const asked = turn.flatMap(({ role, text }) => (role === "user" ? text : []));
    const ids = turn.flatMap((one) => (one.role === "tool" && one.callId) || []);
    return { asked, all: [...messages.map(({ text }) => text), ...ids, previousId ?? ""] };
  });
}

/** For a `traced()` call or an embedding. */
export function scopeOfStep(name: string, args: unknown, context: JobScope | undefined): JobScope | undefined {
  return placeOf(context, () => {
    const all = textsIn(args).filter(Boolean);
    return { asked: all.filter(isDistinctiveText), all, name };
  });
}

/** The job that calls a recorded agent with this input: the one whose input it quotes, or else its context's. */
export function callerOf(input: unknown, context: JobScope | undefined): OpenJob | undefined {
  const own = context?.job.isOpen ? context.job : undefined;
  if (!own || own.trustsContext) return own;
  const texts = textsIn(toJson(input)).filter(isDistinctiveText);
  const [first, second] = quotedJobs(texts);
  return first && !second && !first.isSameRequestAs(own) && !holdsMarkOf(own, texts) ? first : own;
}

function placeOf(context: JobScope | undefined, read: () => SeenText): JobScope | undefined {
  const own = context?.job.isOpen ? context : undefined;
  if (own?.job.trustsContext) return own;
  const { asked, all, name } = read();
  const quoted = quotedJobs(asked);
  const [first, second] = quoted;
  if (context) {
    const { job } = context;
    if (first && quoted.every((one) => one.isSameRequestAs(job))) return own;
    const isDue = (one: OpenJob): boolean => dueIn(one).some((call) => call.name === name && isSame(call.args, all));
    // Where several wait for the same call, their next model calls show its result, so no trace lacks it.
    if (isDue(job)) return competitorsOf(job).some(isDue) ? undefined : own;
    const isMarked = holdsMarkOf(job, all);
    if (isMarked && (!first || quoted.includes(job))) return own;
    if (name !== undefined && !first && isKnownOnlyTo(job, all)) return own;
    // What a finished job left running may quote an input that another person has since given too.
    const isOwnQuote =
      first !== undefined && job.quote.includes(first.quote) && asked.some((text) => text.includes(job.quote));
    if (first && !second && !isMarked && !isOwnQuote && isDistinctiveText(first.quote)) {
      isContextLost = true;
      return { job: first };
    }
  }
  // One person's words must not end up in another's job. Without a context, the call may be no job's at all.
  isContextLost ||= !own && isDistinctiveText(first?.quote ?? "");
  const suspects = first ? [...quoted, ...(own ? [own.job] : [])] : context || isContextLost ? [...openJobs] : [];
  for (const job of suspects) job.partial = true;
  if (suspects.some(({ isRecorded }) => isRecorded))
    warn(
      "record.unplaced",
      "A call was left out, since nothing in it shows which job made it. " +
        "If no limiter or queue that the agent uses loses async context, give record() the option trustContext.",
    );
  return undefined;
}

function quotedJobs(asked: string[]): OpenJob[] {
  const last = asked.at(-1)?.trim() ?? "";
  const found = [...openJobs].filter(({ quote }) =>
    quote.length >= CONVINCING_QUOTE
      ? asked.some((text) => text.includes(quote))
      : quote !== "" && last.endsWith(quote) && hasWord(last.slice(-quote.length - 1), quote),
  );
  // "Refund order 1" is also quoted by the calls for "Refund order 12".
  return found.filter(({ quote }) => !found.some((other) => other.quote !== quote && other.quote.includes(quote)));
}

function hasWord(text: string, word: string): boolean {
  const isLetter = (at: number): boolean => /[\p{L}\p{N}]/u.test(text[at] ?? "");
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1))
    if (!isLetter(at - 1) && !isLetter(at + word.length)) return true;
  return false;
}

const competitorsOf = (job: OpenJob): OpenJob[] => [...openJobs].filter((other) => !other.isSameRequestAs(job));

/** The tool calls that its model has asked for, and that have not ended. */
export function dueIn({ recorder }: OpenJob): ToolStep[] {
  return recorder.steps().filter((step): step is ToolStep => step.kind === "tool" && step.status === "requested");
}

/** The code may leave some of the model's arguments out, but not all. */
function isSame(asked: unknown, values: string[]): boolean {
  return values.length > 0 ? covers(asked, values) : textsIn(asked).length === 0;
}

function covers(known: unknown, values: string[]): boolean {
  const texts = textsIn(known);
  return values.every((value) => texts.some((text) => hasWord(text, value)));
}

/** Something telling that this job knows, and no other that is running. */
function holdsMarkOf(job: OpenJob, texts: string[]): boolean {
  const holds = (mark: string, within: string[]): boolean => within.some((text) => text.includes(mark));
  const known = knownTo(job);
  const marks = [
    ...known.filter((mark) => isDistinctiveText(mark) && holds(mark, texts)),
    ...texts.filter((mark) => isDistinctiveText(mark) && known.some((text) => hasWord(text, mark))),
  ];
  const others = marks.length > 0 ? competitorsOf(job).flatMap(knownTo) : [];
  return marks.some((mark) => !holds(mark, others));
}

/** Short values, such as the 7 of "Refund order 7", tell only together: the job knows each, and no other job does. */
function isKnownOnlyTo(job: OpenJob, values: string[]): boolean {
  const knowsAll = (one: OpenJob): boolean => covers(knownTo(one), values);
  return values.length > 0 && knowsAll(job) && !competitorsOf(job).some(knowsAll);
}

function knownTo({ given, names, recorder, replyIds }: OpenJob): string[] {
  const steps = recorder.steps().slice(-LATEST_STEPS);
  const said = steps.map((step) => {
    if (step.kind === "model") return step.text;
    // The arguments that code gives may be constants, which every job has.
    const asked = step.kind === "tool" && step.callId !== undefined && [step.callId, step.args];
    return step.kind === "request" ? [] : [asked, step.result];
  });
  // A prompt may hold the input as JSON.
  const inJson = textsIn(given.input).map((text) => JSON.stringify(text).slice(1, -1));
  return textsIn([given.input, inJson, given.history?.at(-1), names.subject, names.thread, said, replyIds.at(-1)]);
}
