/** The `Response` for an answer that has arrived whole. */

export interface FetchResponseHead {
  status: number;
  headers: Record<string, string>;
}

const WITHOUT_BODY = new Set([204, 205, 304]);

export function responseOf(url: string, head: FetchResponseHead, body: Buffer | ReadableStream): Response {
  return Object.defineProperty(new Response(WITHOUT_BODY.has(head.status) ? null : body, head), "url", { value: url });
}

/**
 * Node's `Response` takes each thread about 50 ms and 5 MB to load. Code that only asks for the status and the text
 * never needs it, so the real one is built when anything else is touched.
 */
export function lazyResponseOf(url: string, head: FetchResponseHead, body: Buffer): Response {
  let real: Response | undefined;
  let used = false;
  const built = (): Response => {
    real ??= responseOf(url, head, body);
    if (used && !real.bodyUsed) real.arrayBuffer();
    return real;
  };
  const text = async (): Promise<string> => {
    if (real || used) return built().text();
    used = true;
    return new TextDecoder().decode(body);
  };
  const { status } = head;
  const known = { url, status, ok: status >= 200 && status < 300, text, json: async () => JSON.parse(await text()) };
  return new Proxy(known, {
    get(target, key) {
      if (Object.hasOwn(target, key) || key === "then") return Reflect.get(target, key);
      const value = Reflect.get(built(), key);
      return typeof value === "function" && key !== "constructor" ? value.bind(real) : value;
    },
    has: (target, key) => key in target || key in built(),
    getPrototypeOf: () => Response.prototype,
  }) as unknown as Response;
}
