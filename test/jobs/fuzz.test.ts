import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson } from "../../src/base/json.js";
import { importFile } from "../../src/jobs/import/import-file.js";
import { Intake } from "../../src/jobs/intake.js";
import { listJobs, readJobs } from "../../src/jobs/queries.js";
import { deleteJobs } from "../../src/jobs/write.js";
import { onBothEngines } from "../support/stores.js";
import { inProtobuf } from "./protobuf.js";
import { chat, hexId, nanoseconds, pairs, projectOn, refundSpans, request, said, span } from "./support.js";

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 60) };

const call = { id: "c", function: { name: "refund", arguments: '{"order":7}' } };
const details = chat([said("user", "Hi")], said("assistant", "Hello"));
const logRecords = ["gen_ai.client.inference.operation.details", "gen_ai.choice"].map((eventName) => ({
  ...{ eventName, traceId: hexId(1, 32), spanId: hexId(1), timeUnixNano: nanoseconds(1) },
  attributes: pairs({ ...details, message: { content: "Hello", tool_calls: [call] } }),
}));
const SAMPLES = [
  request(refundSpans()),
  request([
    span(1, null, { "openinference.span.kind": "LLM", "llm.output_messages.0.message.content": "Hi", metadata: "{}" }),
    span(2, 1, { "ai.operationId": "ai.streamText.doStream", "ai.response.toolCalls": [call], "ai.usage.tokens": 1 }),
    span(
      3,
      1,
      { "gen_ai.tool.name": "t", "gen_ai.tool.call.arguments": { a: [1] }, "stillpass.level": 1 },
      { error: "x" },
    ),
  ]),
  { resourceLogs: [{ resource: { attributes: pairs({ "user.id": 1 }) }, scopeLogs: [{ logRecords }] }] },
  {
    ...{
      id: "t",
      user: { id: 7 },
      created: 1.8e9,
      labels: { level: 1 },
      model: "m",
      context: {},
      error: "",
      system: "s",
    },
    messages: [
      { role: "user", content: [{ type: "text", text: "Hi" }] },
      { role: "assistant", tool_calls: [call] },
      { role: "tool", tool_call_id: "c", content: "done" },
      { role: "model", parts: [{ functionCall: { name: "a", args: {} } }] },
    ],
  },
  {
    ...{ kind: "stillpass.job", version: 1, id: hexId(1), names: { agent: "a" }, status: "completed", labels: {} },
    ...{ startedAt: 1, seconds: 1, input: "Hi", context: {}, otherSubjects: ["bo"] },
    trace: {
      steps: [
        {
          id: "s1",
          parent: null,
          turn: 1,
          startMs: 0,
          endMs: 0,
          inputHash: "",
          kind: "tool",
          name: "t",
          args: {},
          status: "failed",
          skill: "s",
        },
      ],
    },
  },
];

const odd = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(1e308, 2 ** 53 - 1, -1, 0.5, "9".repeat(30), "NaN", "\0", "\ud800", "__proto__", "[", {
    toString: 1,
    valueOf: 1,
  }),
);

/** Replaces one of the value's parts, also within JSON that it holds as text. */
function changed(value, [turn, ...path]: number[], put: unknown) {
  if (turn === undefined) return put;
  if (typeof value === "string" && /^[[{].*[\]}]$/.test(value) && turn % 4 > 0)
    return JSON.stringify(changed(parseJson(value), path, put));
  const keys = typeof value === "object" && value ? Object.keys(value) : [];
  if (keys.length === 0) return put;
  const key = keys[turn % keys.length];
  return Object.assign(structuredClone(value), { [key]: changed(value[key], path, put) });
}

const changes = fc.array(fc.tuple(fc.array(fc.nat(999), { minLength: 1, maxLength: 16, size: "max" }), odd), {
  minLength: 1,
  maxLength: 6,
});
const asJson = fc
  .tuple(fc.constantFrom(...SAMPLES), changes)
  .map(([sample, all]) =>
    Buffer.from(JSON.stringify(all.reduce((value, [path, put]) => changed(value, path, put), sample))),
  );
const asBytes = fc
  .tuple(
    fc.oneof(asJson, fc.constant(inProtobuf(SAMPLES[0]))),
    fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 3 }),
  )
  .map(([bytes, flips]) =>
    Object.assign(Buffer.from(bytes), Object.fromEntries(flips.map(([at, byte]) => [at % bytes.length, byte]))),
  );

onBothEngines((open) => {
  test("a damaged file gives jobs that can be read, or faults, and never a crash", { timeout: 600_000 }, async () => {
    const project = projectOn(await open());
    const file = join(project.root, "file");
    let read = 0;
    await fc.assert(
      fc.asyncProperty(fc.oneof(asJson, asJson, asBytes), async (bytes) => {
        writeFileSync(file, bytes);
        const intake = await Intake.open(project);
        await importFile(file, intake);
        await intake.flush();
        const ids = (await listJobs(project.db, {}, { limit: 99 })).map(({ id }) => id);
        read += (await readJobs(project.db, ids)).length;
        expect(ids).toHaveLength(intake.counts.added);
        await deleteJobs(project.db, ids);
      }),
      RUNS,
    );
    expect(read).toBeGreaterThan(RUNS.numRuns / 5);
  });
});
