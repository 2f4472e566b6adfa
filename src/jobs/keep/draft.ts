/** The case that a job would become. Nothing runs, and nothing is written. */

import { requiredOf } from "../../artifact/index.js";
import type { CodeIn } from "../../base/codes.js";
import { type Fault, usageError } from "../../base/errors.js";
import { isObject, type Json, type JsonObject, stringifyJson } from "../../base/json.js";
import { clip, plural } from "../../base/text.js";
import type { RecordedStep } from "../../gateway/index.js";
import { bypassesGateway } from "../../host/index.js";
import type { LoadedSuite } from "../../loader/index.js";
import { declaredTools } from "../../suite/declaration.js";
import type { CaseStub } from "../../suite/options/access.js";
import type { Kept } from "../../suite/options/kept.js";
import type { ToolStep } from "../../trace/types.js";
import { defined } from "../../wire/index.js";
import { whyPartial } from "../text.js";
import { flowSteps } from "./flow-steps.js";
import { type Redacted, Redaction, type RedactionRequest } from "./redaction.js";
import type { SourceJob } from "./source-job.js";
import { openArgs, stubsOf } from "./stubs.js";
import { type Supplied, suppliedIn } from "./supplied.js";

const MAX_ERROR_LENGTH = 1000;
const LOOKS_PERSONAL: [RegExp, string][] = [
  [/\w@[a-z\d-]{1,63}\.[a-z]{2}/i, "an e-mail address"],
  [/\+\d[\d ()-]{7,20}\d/, "a phone number"],
  [/\b\d{4}([ -]\d{4}){3}\b/, "a card number"],
];

export interface DraftOptions extends Partial<RedactionRequest> {
  name?: string;
  expect?: JsonObject;
  /** The calls that ran become `expect.tools.required`. */
  golden?: boolean;
  /** Default: `true`. */
  reproduce?: boolean;
  /** The job's tool results become the case's stubs. Default: `true`. */
  stubs?: boolean;
}

export interface KeptDraft {
  name: string;
  /** Without its `kept` block. */
  fields: JsonObject;
  /** As in `fields`. */
  stubs: CaseStub[];
  kept: Kept;
  /** A flow's. */
  steps: RecordedStep[] | undefined;
  startedAt: number;
  redaction: Redaction;
  redacted: Redacted[];
  /** What the job did, redacted. The case does not hold it. */
  seen: { calls: Pick<ToolStep, "name" | "args" | "status">[]; output: Json | undefined };
  /** The job's prompts and results, redacted, as a cassette would hold them. Missing for a flow. */
  supplied: Supplied[] | undefined;
  /** What the user should look at. */
  notes: Fault[];
}

export function draftKept(origin: SourceJob, options: DraftOptions, { masker, spec }: LoadedSuite): KeptDraft {
  const { job, earlier, history, isPersonal } = origin;
  const { pointers = [], values = [] } = options;
  const redaction = new Redaction(job.input, [job, history], { pointers, values }, masker);
  const redact = redaction.of;
  const notes: Fault[] = [];
  const tools = job.toolCalls === null ? undefined : job.trace?.steps.filter((step) => step.kind === "tool");
  const calls = tools?.map(({ name, args, status }) => ({ name, args, status }));

  const context = { ...(job.tenant !== null && { tenant: job.tenant }), ...job.context };
  const name = redact(options.name?.trim() || `job ${job.id}`);
  // Only a declared agent's tools are known without running it.
  const known = spec.agent.declared && declaredTools(spec.agent.declared).map((tool) => tool.name);
  const own = redact(options.expect);
  const stubs = job.flow || options.stubs === false ? [] : stubsOf(job, spec.agent.access, redaction, notes);
  const fields = defined({
    name,
    input: redaction.input,
    history:
      history.length > 0
        ? history.map((turn) => ({ input: redact(turn.input), output: redact(turn.output) }))
        : undefined,
    context: Object.keys(context).length > 0 ? redact(context) : undefined,
    stubs: stubs.length > 0 ? stubs : undefined,
    expect: options.golden ? withGolden(own, calls, known, redaction, notes) : own,
  }) as JsonObject;
  const kept: Kept = {
    job: job.id,
    earlier: earlier.length > 0 ? earlier.map(({ id }) => id) : undefined,
    status: job.status,
    error: job.error ? clip(redact(job.error), MAX_ERROR_LENGTH) : undefined,
    subject: isPersonal || undefined,
  };
  const steps = job.flow ? flowSteps(job, redact) : undefined;
  const redacted = redaction.report();
  const seen = { calls: redact(calls ?? []), output: redact(job.output) };
  const supplied = job.flow ? undefined : redact(suppliedIn(job.trace));

  const missed = redaction.report().filter(({ places }) => places === 0);
  const note = (code: CodeIn<"keep">, message: string, hint?: string): unknown =>
    notes.push({ code: `keep.${code}`, message, hint });
  if (missed.length > 0)
    note(
      "value-not-found",
      `The job does not hold the value at ${clip(missed.map(({ of }) => of).join(", "), 200)}.`,
      "Is it one value, spelled as in the job?",
    );
  const inCassette = options.reproduce === false ? undefined : supplied;
  const personal = isPersonal
    ? undefined
    : LOOKS_PERSONAL.find(([shape]) => shape.test(stringifyJson([fields, kept.error, steps, inCassette])));
  if (personal)
    note(
      "looks-personal",
      `The case${inCassette ? " or its cassette" : ""} holds what looks like ${personal[1]}.`,
      "To replace it, give it to --redact-value-file, in a file or on stdin (-).",
    );
  for (const pointer of redaction.short)
    note("short-value", `A value at ${pointer} is under four characters, so it is not sought elsewhere.`);
  if (history !== job.history && history.length < earlier.length)
    note(
      "turns-left-out",
      `The history lacks ${plural(earlier.length - history.length, "turn")} whose input or answer is missing.`,
    );
  if (!fields.expect && job.status !== "failed" && spec.checks.length === 0)
    note("unchecked", "The job did not throw, and nothing checks the answer.", "Say what must hold in an expect.");
  if (bypassesGateway(spec.agent))
    note(
      "unobserved",
      "A kept case is shadowed, and this agent cannot be: its suite will run only with --allow-unobserved.",
    );
  const duplicate = spec.cases.find((one) => one.kept?.job === job.id);
  if (duplicate) note("kept-before", `This job is already kept, as the case "${clip(duplicate.name, 60)}".`);
  if (job.partial && (steps || job.source === "otlp"))
    note(
      "partial",
      `The job's trace is partial${steps ? ", and a step that the case lacks is a miss" : ""}.`,
      whyPartial(job),
    );
  if (steps?.some(({ error }) => error))
    note(
      "step-threw",
      "A step that threw will throw again in every run.",
      'To have it really run, give it "runs": true in the recorded steps.',
    );
  return { name, fields, stubs, kept, steps, startedAt: job.startedAt, redaction, redacted, seen, supplied, notes };
}

function withGolden(
  own: JsonObject | undefined,
  calls: KeptDraft["seen"]["calls"] | undefined,
  known: string[] | undefined,
  redaction: Redaction,
  notes: Fault[],
): JsonObject {
  const tools = isObject(own?.tools) ? own.tools : {};
  if (tools.required !== undefined)
    throw usageError("usage.conflicting-options", "--golden and the expect both say which calls are required.");
  const leaveOut = (why: string, goes: (call: KeptDraft["seen"]["calls"][number]) => boolean, from = calls ?? []) => {
    const names = new Set(from.filter(goes).map(({ name }) => name));
    if (names.size > 0)
      notes.push({ code: "keep.calls-left-out", message: `Not required, since ${why}: ${[...names].join(", ")}.` });
    return from.filter((call) => !goes(call));
  };
  const ran = leaveOut("nothing showed that they ran", ({ status }) => status === "requested");
  const wanted = leaveOut("the agent has no such tool", ({ name }) => known?.includes(name) === false, ran);
  if (wanted.length === 0) {
    const cause = calls ? "ran no tool that the case could require" : "does not show all its tool calls";
    throw usageError("keep.no-calls", `The job ${cause}.`, { hint: "Give an expect in place of --golden." });
  }
  notes.push({
    code: "keep.golden",
    message: "The case requires what the job did.",
    hint: "Keep only the calls that were right, and only the args that matter.",
  });
  const required = requiredOf(
    wanted.map((call) => ({ ...call, args: isObject(call.args) ? openArgs(call.args, redaction) : call.args })),
  );
  return { ...own, tools: { required, ...tools } };
}
