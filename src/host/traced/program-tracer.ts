/** What `traced()` does in a Node program that a run started: it asks the runner before each call. */
import { AsyncLocalStorage } from "node:async_hooks";
import { subscribe } from "node:diagnostics_channel";
import { parseJsonOrThrow, stringifyJson } from "../../base/json.js";
import { postSync } from "../../base/post-sync.js";
import { TRACER, type Tracer } from "../../trace/traced.js";
import type { TracedCall } from "./call.js";
import { ORIGIN_HEADER } from "./origin.js";
import type { BeginReply, ProgramMessage } from "./program-calls.js";
import { keptError, keptResult, replayed } from "./replayed-steps.js";
import { runTraced } from "./run-traced.js";
import { argumentsOf } from "./values.js";

const url = new URL(process.env.STILLPASS_TRACER as string);
const runnerPath = url.pathname.slice(0, url.pathname.indexOf("/", 1) + 1);
const processOrigin = process.env.STILLPASS_ORIGIN ?? "";
const origins = new AsyncLocalStorage<string>();
const currentOrigin = (): string => origins.getStore() ?? processOrigin;

function ask(message: ProgramMessage): BeginReply {
  const reply = postSync(url.href, stringifyJson(message), { [ORIGIN_HEADER]: currentOrigin() });
  if (reply?.status !== 200) throw new Error("Stillpass: the run that started this program has ended.");
  return parseJsonOrThrow<BeginReply>(reply.text);
}

const tracer: Tracer = (step, args, run) => {
  const { answer, span, keep, origin } = ask({ type: "begin", step, args: argumentsOf(step.kind, args) });
  if (answer) return replayed(answer) as ReturnType<typeof run>;
  if (!span) return run();
  const end: TracedCall["end"] = (outcome, kept) => ask({ type: "end", span, outcome, ending: keep ? kept() : {} });
  return runTraced(() => origins.run(origin ?? processOrigin, run), end, { keptResult, keptError });
};
const announced = new Set<string>();
tracer.onWrap = (name) => {
  if (!announced.has(name)) ask({ type: "wrap", name });
  announced.add(name);
};
Object.assign(globalThis, { [TRACER]: tracer });

// A model call that a traced function makes by `fetch` nests under it.
subscribe("undici:request:create", (message) => {
  const { request } = message as { request: { path: string; addHeader(name: string, value: string): void } };
  if (request.path.startsWith(runnerPath)) request.addHeader(ORIGIN_HEADER, currentOrigin());
});
