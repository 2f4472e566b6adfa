/**
 * Whose a call is. Behind a shared limiter or queue, async context names the wrong job, or none, and nothing shows that
 * there is such a queue, or code outside any job that shares it. So a call joins its context's job only if its text
 * fits that job and no other. Text never moves a call to another job, since one person's may look like another's.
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
  return scopeOf(context, () => {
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
  return scopeOf(context, () => {
    const all = textsIn(args).filter(Boolean);
    return { asked: all.filter(isDistinctiveText), all, name };
  });
}

/** Call it when a job's input is known. The flag stays after the other job has ended, whose calls may still be queued. */
export function flagSimilarInputs(job: OpenJob): void {
  for (const competitor of competitorsOf(job)) {
    if (!isQuoted(job.quote, [competitor.quote]) && !isQuoted(competitor.quote, [job.quote])) continue;
    job.hasSimilarInput = competitor.hasSimilarInput = true;
  }
}

/** The jobs that may be calling a recorded agent with this input, the likeliest first. */
export function callersOf(input: unknown, context: JobScope | undefined): OpenJob[] {
  const own = context?.job.isOpen ? context.job : undefined;
  if (!own || own.trustsContext) return own ? [own] : [];
  const texts = textsIn(toJson(input)).filter(isDistinctiveText);
  const quoted = quotedJobs(texts);
  if (quoted.every((one) => one.isSameRequestAs(own) && !one.hasSimilarInput) || holdsMarkOf(own, idsOf(own), texts))
    return [own];
  if (quoted.some((one) => one.hasSimilarInput)) return [...new Set([own, ...suspectsFor(quoted)])];
  return holdsMarkOf(own, knownTo(own), texts) ? [own] : quoted;
}

function scopeOf(context: JobScope | undefined, read: () => SeenText): JobScope | undefined {
  const own = context?.job.isOpen ? context : undefined;
  if (own?.job.trustsContext) return own;
  const { asked, all, name } = read();
  const quoted = quotedJobs(asked);
  if (own) {
    const { job } = own;
    const competitors = competitorsOf(job);
    const quotesCompetitor = quoted.some((one) => !one.isSameRequestAs(job));
    if (!quotesCompetitor && quoted.some((one) => !one.hasSimilarInput)) return own;
    // A competitor whose calls were left out may have been told all that this job was told.
    const hasUnseenCompetitor = competitors.some((one) => one.partial && (isContextLost || one.hasSimilarInput));
    const isDue = (one: OpenJob): boolean => dueIn(one).some((call) => call.name === name && isSame(call.args, all));
    // Where several wait for the same call, their next model calls show its result, so no trace lacks it.
    if (isDue(job)) return hasUnseenCompetitor || competitors.some(isDue) ? undefined : own;
    const isInDoubt = quotesCompetitor || job.hasSimilarInput;
    const known = isInDoubt ? idsOf(job) : hasUnseenCompetitor ? [...idsOf(job), ...quotesOf(job)] : knownTo(job);
    if ((!quotesCompetitor || quoted.includes(job)) && holdsMarkOf(job, known, all)) return own;
    if (name !== undefined && !quotesCompetitor && isKnownOnlyTo(job, known, all)) return own;
  }
  // One person's words must not end up in another's job. Without a context, the call may be no job's at all.
  isContextLost ||=
    quoted.some(({ quote }) => isDistinctiveText(quote)) && !quoted.some((one) => own?.job.isSameRequestAs(one));
  const anyJob = context || isContextLost ? [...openJobs] : [];
  const suspects = quoted.length > 0 ? [...suspectsFor(quoted), ...(own ? [own.job] : [])] : anyJob;
  for (const job of suspects) job.partial = true;
  if (suspects.some(({ isRecorded }) => isRecorded))
    warn(
      "record.unplaced",
      "A call was left out, since nothing in it shows which job made it. " +
        "If no limiter or queue that the agent uses loses async context, give record() the option trustContext.",
    );
  return undefined;
}

const quotedJobs = (asked: string[]): OpenJob[] => [...openJobs].filter(({ quote }) => isQuoted(quote, asked));

/** A call may quote only the part of its job's input that is another job's whole input. */
function suspectsFor(quoted: OpenJob[]): OpenJob[] {
  return [...openJobs].filter((job) => quoted.some((one) => one === job || isQuoted(one.quote, [job.quote])));
}

function isQuoted(quote: string, asked: string[]): boolean {
  // The calls for "Refund order 12" do not quote "Refund order 1".
  if (quote.length >= CONVINCING_QUOTE) return asked.some((text) => hasPart(text, quote));
  const last = asked.at(-1)?.trim() ?? "";
  return quote !== "" && last.endsWith(quote) && hasWord(last.slice(-quote.length - 1), quote);
}

/** Like `includes`, but a match may not split a number. */
function hasPart(text: string, part: string): boolean {
  const splitsNumber = (at: number): boolean => /\d\d/.test(text.substring(at - 1, at + 1));
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1))
    if (!splitsNumber(at) && !splitsNumber(at + part.length)) return true;
  return false;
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

/** Whether the texts hold distinctive text of `known`, which no other running job knows. */
function holdsMarkOf(job: OpenJob, known: string[], texts: string[]): boolean {
  const holds = (mark: string, within: string[]): boolean => within.some((text) => hasPart(text, mark));
  const marks = [
    ...known.filter((mark) => isDistinctiveText(mark) && holds(mark, texts)),
    ...texts.filter((mark) => isDistinctiveText(mark) && known.some((text) => hasWord(text, mark))),
  ];
  const others = marks.length > 0 ? competitorsOf(job).flatMap(knownTo) : [];
  return marks.some((mark) => !holds(mark, others));
}

/** Short values, such as the 7 of "Refund order 7", tell only together: the job knows each, and no other job does. */
function isKnownOnlyTo(job: OpenJob, known: string[], values: string[]): boolean {
  return values.length > 0 && covers(known, values) && !competitorsOf(job).some((one) => covers(knownTo(one), values));
}

/** A prompt may hold the input as JSON. */
const spellingsOf = (text: string): string[] => [text, JSON.stringify(text).slice(1, -1)];

const quotesOf = ({ quote }: OpenJob): string[] => spellingsOf(quote);

/** What tells a job from one with the same question: its names, its other facts, and the provider's ids. */
function idsOf({ given, quote, names, recorder, replyIds }: OpenJob): string[] {
  const steps = recorder.steps().slice(-LATEST_STEPS);
  const callIds = steps.map((step) => step.kind === "tool" && step.callId);
  const fields = textsIn(given.input).flatMap((text) => (text === quote ? [] : spellingsOf(text)));
  return textsIn([fields, given.history?.at(-1), names.subject, names.thread, callIds, replyIds.at(-1)]);
}

function knownTo(job: OpenJob): string[] {
  const steps = job.recorder.steps().slice(-LATEST_STEPS);
  const said = steps.map((step) => {
    if (step.kind === "model") return step.text;
    // The arguments that code gives may be constants, which every job has.
    const asked = step.kind === "tool" && step.callId !== undefined && step.args;
    return step.kind === "request" ? [] : [asked, step.result];
  });
  return [...idsOf(job), ...quotesOf(job), ...textsIn(said)];
}
