import { expect } from "vitest";
import { verdict } from "../judges/support.js";
import { type Sent, send } from "../support/http.js";
import { model, project } from "../support/project.js";

export const SECRET = "hunter2-hunter2";

export const SUITE = `import { defineSuite, judge, traced } from "stillpass";

const lookUp = traced("look_up", ({ order }) => ({ order, state: "broken" }));
const refund = traced("refund", ({ order }) => ({ order, refunded: true }));

export default defineSuite({
  name: "desk",
  repeats: 2,
  concurrency: 1,
  agent: async (input, { repeat }) => {
    await lookUp({ order: 7 });
    if (process.env.WORSE || (input.includes("late") && repeat === 2)) return "Go away.";
    await refund({ order: 7 });
    return "Refunded, thank you.";
  },
  checks: [
    judge({ name: "tone", model: "openai/gpt-4o-mini", criteria: { polite: "It thanks them and never says ${SECRET}" } }),
  ],
  cases: [
    // The usual one.
    { name: "broken mug", input: "My mug is broken", tags: ["kitchen"] },
    { name: "late parcel", input: "My parcel is late" },
    { name: "wrong size", input: "The shoes are too small" },
  ],
});
`;

/** A suite with a judge, in which the second attempt of "late parcel" fails. */
export async function desk(files: Record<string, string> = {}) {
  const provider = await model(({ lastUser }) => verdict({ polite: lastUser.includes("thank") }));
  return project(
    {
      "desk.eval.ts": SUITE,
      "stillpass.config.yaml": `masks: [${SECRET}]`,
      "evals/failure-taxonomy.yaml": "tags: [{ tag: curt, description: Too short }, wrong-tool]",
      ...files,
    },
    provider.env,
  );
}

let firstRun: ReturnType<typeof runOnce> | undefined;

async function runOnce() {
  const where = await desk();
  const { artifact, attempts } = await where.run();
  const paths = ["run.json", "journal.jsonl"].map((name) => `.stillpass/runs/${artifact.id}/${name}`);
  return { artifact, attempts, stored: Object.fromEntries(paths.map((path) => [path, where.read(path)])) };
}

/** The same with one run, which the tests of a file share. */
export async function ranDesk(files: Record<string, string> = {}) {
  firstRun ??= runOnce();
  const { stored, ...run } = structuredClone(await firstRun);
  return { where: await desk({ ...stored, ...files }), ...run, text: Object.values(stored)[0] };
}

export const labelsOf = (where) =>
  where
    .read("evals/labels/desk.jsonl")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** Starts `stillpass ui` without a key. */
export async function serve(where: ReturnType<typeof project>, ...args: string[]) {
  const started = where.start(
    ["ui", ...(args.includes("--port") ? [] : ["--port", "0"]), "--labeler", "anna", ...args],
    { OPENAI_API_KEY: undefined },
  );
  await expect
    .poll(() => started.printed.stdout + started.printed.stderr, { timeout: 30_000, interval: 10 })
    .toContain("Ctrl+C");
  const { origin, port, searchParams } = new URL(/http\S+/.exec(started.printed.stdout)[0]);
  const token = searchParams.get("token");
  const url = (path: string) => `${origin}${path}${path.includes("?") ? "&" : "?"}token=${token}`;

  const get = (path: string, options?: Sent) => send(url(path), options);
  const post = (path: string, fields: Record<string, string>, headers?: Sent["headers"]) =>
    send(origin + path, { method: "POST", headers, body: String(new URLSearchParams({ token, ...fields })) });
  /** The hidden fields of a page's form. */
  const hidden = async (path: string) => {
    const form = (await get(path)).text.match(/<form[^>]*method="post".*?<\/form>/s)?.[0] ?? "";
    const inputs = form.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g);
    return Object.fromEntries(Array.from(inputs, ([, name, value]) => [name, value]));
  };
  return { ...started, origin, port, token, url, send, get, post, hidden };
}
