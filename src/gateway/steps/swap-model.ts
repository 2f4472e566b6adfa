import { withModel } from "../../wire/index.js";
import { type GatewayStep, refusal, withJson } from "../call.js";

const VENDOR = /^(openai|anthropic|google|gemini)\//;

/** Sends the agent's calls to another model. `*` stands for any that it asks for. */
export function swapModel(models: Record<string, string>): GatewayStep {
  const replacements = new Map(Object.entries(models));
  return async (call, next) => {
    const { conversation, json, session } = call;
    if (!conversation || !json || session.phase !== "agent") return next(call);
    const named = replacements.get(conversation.request.model) ?? replacements.get("*");
    if (named === undefined) return next(call);
    // Judges' models are named `provider/model`. At OpenRouter such a prefix is part of the name.
    const prefix = `${call.upstream.name}/`;
    const model = named.startsWith(prefix) && prefix !== "openrouter/" ? named.slice(prefix.length) : named;
    // A router takes any vendor's model, and an agent that uses one names its own model that way too.
    const { name } = call.upstream;
    const isMisplaced = VENDOR.test(prefix) && VENDOR.test(named) && !named.startsWith(prefix);
    if (isMisplaced && !conversation.request.model.replace(/^models\//, "").includes("/")) {
      const message = `The model ${named} cannot be swapped in: the agent calls ${name}, and only the name of the model is changed.`;
      const hint = `Change the agent's provider in its code, and compare with --variant draft. For a proxy that serves it, write ${prefix}${named}.`;
      session.attemptError ??= {
        status: "error",
        reason: message,
        halt: { code: "run.other-provider", message, hint },
      };
      return refusal(call, message);
    }
    const { path, body } = withModel(conversation.dialect, call.path, json, model);
    return next({
      ...withJson(call, body),
      path,
      conversation: { ...conversation, request: { ...conversation.request, model } },
    });
  };
}
