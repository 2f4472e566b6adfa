import { readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { model } from "../support/project.js";
import { application } from "./record-support.js";

const INPUTS = [
  ...["Summarise my file", "Summarise my file please", "Hello. Summarise my file", "Summarise my files", "my file"],
  ...["Refund order 1", "Refund order 12", "Where is my parcel?", "yes"],
];

/** Each kind of task holds the person's own data, `private-<subject>`, in its prompt or its result. */
const APP = `import { readFileSync } from "node:fs";
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  /** As most limiters do, it starts a task in the async context of the one that has just ended. */
  function limiter(slots) {
    const waiting = [];
    const next = () => { if (slots > 0 && waiting.length > 0) { slots--; waiting.shift()(); } };
    return (task) => new Promise((resolve) => { waiting.push(async () => { resolve(await task()); slots++; next(); }); next(); });
  }
  const asks = (prompt) => (limit, input, data) => limit(() => ask(prompt(input, data)));
  const TASKS = {
    quote: asks((input, data) => data + "\\n" + input),
    template: asks((input, data) => "Hello. " + input + " please\\n" + data),
    part: asks((input, data) => input.replace(/^Hello. | please$/, "") + "\\n" + data),
    silent: asks((_, data) => data),
    step: (limit, input, data) => limit(async () => traced("load", () => data)(input)),
    tool: async (limit, input, data) => {
      await limit(() => ask("Use a tool. " + data + "\\n" + input));
      await limit(async () => traced("read", () => data)({ name: "contract-2027.pdf" }));
    },
  };
  for (const [round, { slots, people }] of JSON.parse(readFileSync("rounds.json")).entries()) {
    const limit = limiter(slots);
    await Promise.all(people.map(async ({ input, tasks, delay }, at) => {
      const subject = round + "x" + at + "x";
      const work = async () => { for (const task of tasks) await TASKS[task](limit, input, "private-" + [...subject].join("_")); };
      await sleep(delay);
      await record("desk", work, { about: () => ({ subject, context: { calls: tasks.length } }) })(input);
    }));
    await record.flush();
  }`;

const person = fc.record({
  input: fc.constantFrom(...INPUTS),
  tasks: fc.array(fc.constantFrom("quote", "template", "part", "silent", "step", "tool"), {
    minLength: 1,
    maxLength: 3,
  }),
  delay: fc.nat(3),
});
const round = fc.record({
  slots: fc.integer({ min: 1, max: 3 }),
  people: fc.array(person, { minLength: 2, maxLength: 5 }),
});

test("behind a shared limiter no content lands in another's job, and a job that lacks a call is partial", async () => {
  const provider = await model(({ lastUser }) =>
    lastUser.startsWith("Use a tool")
      ? { toolCalls: [{ name: "read", args: { name: "contract-2027.pdf" } }] }
      : "Noted",
  );
  const rounds = fc.sample(round, { seed: 7, numRuns: 300 });
  const app = application(APP, provider.env, { "rounds.json": JSON.stringify(rounds) });
  expect((await app.node()).code).toBe(0);

  const jobs = readdirSync(join(app.dir, ".stillpass/spool")).map((file) =>
    JSON.parse(app.read(`.stillpass/spool/${file}`)),
  );
  expect(jobs).toHaveLength(rounds.flatMap(({ people }) => people).length);
  const ownersIn = (value: unknown) =>
    Array.from(JSON.stringify(value).matchAll(/private-([\dx_]+)/g), ([, owner]) => owner.replaceAll("_", ""));
  const roundsOf = (some) =>
    some.slice(0, 2).map(({ names }) => [names.subject, JSON.stringify(rounds[Number.parseInt(names.subject, 10)])]);
  expect(roundsOf(jobs.filter((job) => ownersIn(job).some((owner) => owner !== job.names.subject)))).toEqual([]);
  const callsIn = ({ trace }) =>
    trace?.steps.filter(({ kind, name }) => kind === "model" || name === "load").length ?? 0;
  expect(roundsOf(jobs.filter((job) => !job.partial && callsIn(job) < job.context.calls))).toEqual([]);
  // Leaving every call out would pass too.
  expect(jobs.filter(callsIn).length).toBeGreaterThan(jobs.length / 10);
});
