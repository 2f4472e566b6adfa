/** Asks a canary's model through the gateway, on its budget. */
import { dirname } from "node:path";
import { EXIT, type Fault, INTERRUPTED, StillpassError } from "../../base/errors.js";
import { Masker } from "../../base/mask.js";
import { clip } from "../../base/text.js";
import type { Variables } from "../../base/variables.js";
import { askUntilParsed } from "../../checks/ask.js";
import { CheckUndecided } from "../../checks/undecided.js";
import type { Budget } from "../../gateway/index.js";
import { Gateway, Session, withRetries } from "../../gateway/index.js";
import type { Workspace } from "../../loader/index.js";
import { maskSecrets, variablesFor } from "../../loader/index.js";
import type { Project } from "../../store/project.js";
import { providerFault, resolveUpstreams, type Upstream } from "../../suite/models/providers.js";
import type { ModelReply, Prompt } from "../../wire/index.js";
import type { Canary } from "./canary.js";
import { TEMPERATURE_REFUSED } from "./evaluate.js";
import { INSTRUCTIONS } from "./prompts.js";
import type { Ask } from "./sample.js";

export interface Connection {
  upstreams: Upstream[];
  ask: Ask;
  /** `null` when some call's cost is unknown. */
  spentUsd(): number | null;
  close(): Promise<void>;
}

const MAX_CALL_MS = 180_000;
const MAX_REASON_LENGTH = 500;

const noAnswer = (fault: Fault): StillpassError => new StillpassError(EXIT.noAnswer, fault);

export async function upstreamsFor(
  { root, config }: Pick<Project, "root" | "config">,
  canary: Canary,
  workspace: Workspace,
  needsKey: boolean,
): Promise<{ env: Variables; upstreams: Upstream[] }> {
  const { providers, file } = config;
  const env = variablesFor(root, config, providers, canary.env);
  const upstreams = resolveUpstreams(providers, env, await workspace.scriptUrls(providers, dirname(file ?? root), env));
  const fault = providerFault(canary.model, upstreams, needsKey);
  if (fault) throw noAnswer({ ...fault, hint: fault.hint?.replace(", or replay a recording", "") });
  return { env, upstreams };
}

export async function connect(
  project: Project,
  canary: Canary,
  workspace: Workspace,
  { budget, signal }: { budget: Budget; signal?: AbortSignal },
): Promise<Connection> {
  const { root, config, clock } = project;
  const { env, upstreams } = await upstreamsFor(project, canary, workspace, true);
  const masker = new Masker();
  maskSecrets(masker, root, env, config, upstreams);

  let isCostKnown = true;
  const gateway = new Gateway({
    upstreams,
    env,
    masker,
    budget,
    prices: config.prices,
    models: {},
    maxModelCalls: Infinity,
    listener: {
      onCharge({ usd }) {
        isCostKnown &&= usd !== null;
      },
      onRateLimit() {},
    },
  });

  const call = async (prompt: Prompt): Promise<ModelReply> => {
    const halt = signal?.aborted ? INTERRUPTED : budget.closed;
    if (halt) throw noAnswer(halt);
    const session = Session.outside("harness");
    const hangUp = (): void => session.close();
    const timer = setTimeout(hangUp, MAX_CALL_MS);
    signal?.addEventListener("abort", hangUp);
    return gateway.ask(session, canary.model, prompt).finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", hangUp);
    });
  };

  const isCached = cacheSpotter();
  const ask: Ask = async (text, temperature) => {
    let reply: ModelReply | undefined;
    const once = async (asked: Pick<Prompt, "system" | "messages">): Promise<ModelReply> => {
      const prompt = { ...asked, temperature, maxOutputTokens: canary.maxOutputTokens };
      reply = await withRetries(
        () => call(prompt),
        (ms) => clock.sleep(ms, signal),
      );
      // A refusal is an answer like any other, and the beginning of an answer is enough.
      return { ...reply, finish: "stop" };
    };
    try {
      const asked = { system: INSTRUCTIONS, messages: [{ role: "user" as const, text }] };
      const said = await askUntilParsed(once, asked, (value) => ({ value }), String);
      if (reply?.finish === "length" && (said === "" || said.startsWith("<think>"))) throw noAnswer(CUT_OFF);
      if (reply?.id && isCached(reply.id, text)) throw noAnswer(CACHED);
      return { text: said, model: reply?.model };
    } catch (thrown) {
      if (!CheckUndecided.is(thrown)) throw thrown;
      const message = `${canary.model} gave no answer: ${clip(masker.text(thrown.message), MAX_REASON_LENGTH)}`;
      if (temperature === undefined || reply?.error?.kind !== "request" || !/temperature/i.test(thrown.message)) {
        throw noAnswer({ code: "canary.unanswered", message });
      }
      const hint = "It took one when the reference was made. To make a new one: stillpass canary reset";
      throw noAnswer({ code: TEMPERATURE_REFUSED, message, hint });
    }
  };

  return {
    upstreams,
    ask,
    spentUsd: () => (isCostKnown ? budget.spentUsd : null),
    close: () => gateway.close(),
  };
}

/**
 * Copies of one answer would look like a habit, and the next day's copies like a change. A cache repeats a reply's id
 * for its own prompt only. Some servers give all replies one id, and some draw it from a thousand.
 */
function cacheSpotter(): (id: string, prompt: string) => boolean {
  const prompts = new Map<string, string[]>();
  return (id, prompt) => {
    const earlier = prompts.get(id) ?? [];
    prompts.set(id, [...earlier, prompt]);
    return earlier.length >= 3 && earlier.every((other) => other === prompt);
  };
}

const CACHED: Fault = {
  code: "canary.cached",
  message: "The same reply comes back for the same prompt, so a cache answers and not the model.",
  hint: "Give the canary a provider that goes around the proxy's cache.",
};

const CUT_OFF: Fault = {
  code: "canary.cut-off",
  message: "The model used all its tokens before it began to answer.",
  hint: "Raise the canary's maxOutputTokens, or leave it out.",
};
