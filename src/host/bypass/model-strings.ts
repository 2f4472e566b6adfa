/** The AI SDK sends a model string to one address, and reads no variable for another. */

export const AI_GATEWAY = "https://ai-gateway.vercel.sh";

/** A `fetch` that sends those calls to `base`. */
export function withModelStringsAt(base: string, realFetch: typeof fetch): typeof fetch {
  return function fetch(input, init) {
    const isForGateway = typeof input === "string" && input.startsWith(`${AI_GATEWAY}/`);
    return realFetch(isForGateway ? base + input.slice(AI_GATEWAY.length) : input, init);
  };
}
