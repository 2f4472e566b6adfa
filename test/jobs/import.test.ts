import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { project } from "../support/project.js";
import { inProtobuf, logsInProtobuf } from "./protobuf.js";
import { hexId, importInto, jobsIn, nanoseconds, pairs, refundSpans, request, span, toolsOf } from "./support.js";

const json = JSON.stringify;
const REQUESTS = [request(refundSpans(1)), request(refundSpans(2))];
const LINES = REQUESTS.map((one) => `${json(one)}\n`).join("");
const ONE = { resourceSpans: REQUESTS.flatMap(({ resourceSpans }) => resourceSpans) };
const framed = (bytes: Uint8Array) =>
  Buffer.concat([Buffer.from(Uint32Array.of(bytes.length).buffer).reverse(), bytes]);

test("every form of an OTLP file gives the same jobs, and importing it again adds nothing", async () => {
  const padding = Array.from({ length: 9 }, (_, at) => span(50 + at, 1, { filler: "x".repeat(2 ** 20) }, { trace: 9 }));
  const large = [...request(padding).resourceSpans, ...ONE.resourceSpans];
  const forms = {
    "windows.jsonl": `\ufeff${LINES.replaceAll("\n", "\r\n\r\n")}`,
    "indented.json": `\n${json(ONE, null, 2)}`,
    "from-jq.json": REQUESTS.map((one) => json(one, null, 2)).join("\n"),
    "array.json": json(REQUESTS),
    "lines.gz": gzipSync(LINES),
    "request.pb": Buffer.from(inProtobuf(ONE)),
    "collector.pb.gz": gzipSync(Buffer.concat(REQUESTS.map((one) => framed(inProtobuf(one))))),
    "large.json": json({ resourceSpans: large.map(({ resource, scopeSpans }) => ({ scopeSpans, resource })) }),
    "large-array.json": json([request(padding), ...REQUESTS], null, 1),
  };
  const clean = project({ "traces.jsonl": LINES });
  expect((await clean.cli("jobs", "import", "traces.jsonl")).stdout).toContain("Added 2 jobs, from 10 spans.");
  const expected = await jobsIn(clean);
  expect(expected).toHaveLength(2);
  for (const [name, contents] of Object.entries(forms)) {
    const { added, faults, jobs } = await importInto(project({ [name]: contents }), name);
    expect([added, faults, jobs], name).toEqual([2, [], expected]);
  }
  expect((await clean.cli("jobs", "import", "traces.jsonl")).stdout).toBe("Added 0 jobs. There already: 10 spans.\n");
  expect(await jobsIn(clean)).toEqual(expected);
});

test("a long file is shared with a helper thread, and its broken lines are still named", async () => {
  const filler = { filler: "x".repeat(2 ** 19) };
  const lines = Array.from({ length: 24 }, (_, at) =>
    json(request(refundSpans(1 + (at >> 1), filler).filter((_, nth) => nth % 2 === at % 2))),
  );
  const app = project({ "long.jsonl": [...lines.slice(0, 14), lines[0].slice(0, 99), ...lines.slice(14)].join("\n") });
  const { result, error } = await app.json(["jobs", "import", "long.jsonl", "--agent", "desk"]);
  expect([result, error.faults]).toMatchObject([{ added: 12, spans: 60 }, [{ line: 15 }]]);
  expect(await jobsIn(app)).toMatchObject(
    Array(12).fill({ agent: "desk", output: "Refunded.", usd: expect.any(Number) }),
  );
});

test("log records are read from a large document and from protobuf", async () => {
  const [traceId, spanId, timeUnixNano] = [hexId(1, 32), hexId(1), nanoseconds(1)];
  const attributes = pairs({ "event.name": "gen_ai.user.message", content: "Hi" });
  const logRecords = [{ traceId, spanId, timeUnixNano, attributes }];
  const logs = { resourceLogs: [{ resource: { attributes: [] }, scopeLogs: [{ logRecords }] }] };
  const spans = json(request([span(1, null, { "gen_ai.request.model": "m" })]));
  for (const contents of [json({ filler: "x".repeat(2 ** 23), ...logs }), Buffer.from(logsInProtobuf(logRecords))]) {
    const { faults, jobs } = await importInto(project({ logs: contents, spans }), "logs", "spans");
    expect([faults, jobs]).toMatchObject([[], [{ input: "Hi" }]]);
  }
});

test("a broken part is named with its line, and the rest is imported", async () => {
  const app = project({
    "torn.jsonl": `${json(REQUESTS[0])}\n{"resourceSpans": oops}\n{"resourceMetrics":[]}\n${LINES.slice(0, 90)}`,
    "typo.json": '{\n  "messages": [\n    { "role": "user", },\n  ]\n}',
    "cut.pb": Buffer.from(inProtobuf(ONE)).subarray(0, -9),
    "cut.gz": gzipSync(LINES).subarray(0, -30),
  });
  const { code, result, error } = await app.json(["jobs", "import", "torn.jsonl", "typo.json", "cut.pb", "cut.gz"]);
  expect([code, result.added]).toEqual([2, 1]);
  expect(error.faults).toMatchObject([
    { file: "torn.jsonl", line: 2, code: "jobs.unreadable" },
    { file: "torn.jsonl", line: 3, message: "This part is OTLP metrics, not traces." },
    { file: "torn.jsonl", line: 4, message: expect.stringContaining("cut short") },
    { file: "typo.json", line: 3, message: expect.stringContaining("not valid JSON") },
    { file: "cut.pb", message: expect.stringContaining("cut short") },
    { file: "cut.gz", message: expect.stringContaining("unexpected end of file") },
  ]);
});

test("other files get a message that names their format", async () => {
  const files = {
    "a CSV or TSV table": "question,answer\nHi,Hello\n",
    "a Jaeger export": json({ data: [{ traceID: "1", spans: [] }] }),
    "a LangSmith export": json([{ run_type: "llm" }, { run_type: "tool" }]),
    "a table of single messages": json([{ role: "user", content: "Hi", user_id: 1 }]),
    "compressed with zstd": Buffer.from("0000000928b52ffd00", "hex"),
    empty: "",
    "inside a Markdown code fence": `\`\`\`json\n${LINES}\`\`\``,
    "not JSON, which has no comments": `// exported\n${LINES}`,
    "JSON of another kind, with the keys name": '{"name":"x"}',
    "text in UTF-16": Buffer.from(`\ufeff${LINES}`, "utf16le"),
  };
  const app = project(Object.fromEntries(Object.values(files).map((contents, at) => [`in/${at}`, contents])));
  const { code, error } = await app.json(["jobs", "import", "in"]);
  expect(code).toBe(2);
  expect(error.faults).toMatchObject(
    Object.keys(files).map((format) => ({
      code: "jobs.unknown-format",
      message: expect.stringContaining(`The file is ${format}`),
    })),
  );
});

const CHAT = [
  { role: "user", content: "Hi" },
  { role: "assistant", content: "Hello" },
  { role: "user", content: "Refund 7" },
  {
    role: "assistant",
    content: null,
    tool_calls: [{ id: "c", function: { name: "refund", arguments: '{"order":7}' } }],
  },
  { role: "tool", tool_call_id: "c", content: "done" },
  { role: "assistant", content: "Refunded." },
];

test("each turn of a transcript is a job, in every dialect, and a grown one adds only its new turns", async () => {
  const about = { id: "t1", user_id: "ann", created_at: "2026-03-01 10:00:00", labels: { level: 2 } };
  const withCall = (call: object, result: object) => [...CHAT.slice(0, 3), call, result, CHAT[5]];
  const parts = (role: string, part: object) => ({ role, parts: [part] });
  const dialects = [
    withCall(
      { role: "assistant", content: [{ type: "tool_use", id: "c", name: "refund", input: { order: 7 } }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "c", content: "done" }] },
    ),
    withCall(
      { type: "function_call", call_id: "c", name: "refund", arguments: '{"order":7}' },
      { type: "function_call_output", call_id: "c", output: "done" },
    ),
    withCall(
      parts("model", { functionCall: { name: "refund", args: { order: 7 } } }),
      parts("user", { functionResponse: { name: "refund", response: { output: "done" } } }),
    ),
  ];
  const app = project({
    "early.json": json({ ...about, messages: CHAT.slice(0, 2) }),
    "later.json": json({ ...about, messages: CHAT }),
    "dialects.jsonl": dialects.map((messages, id) => json({ id, messages })).join("\n"),
    "bare.jsonl": CHAT.slice(0, 3)
      .map((message) => json(message))
      .join("\n"),
    "dated.json": json({ created_at: "01/02/2026", messages: CHAT }),
  });
  await app.cli("jobs", "import", "early.json", "--agent", "desk", "--agent-version", "1.10");
  expect(await importInto(app, "later.json")).toMatchObject({
    added: 1,
    repeatedJobs: 1,
  });
  expect(await jobsIn(app)).toMatchObject([
    {
      thread: "t1",
      subject: "ann",
      input: "Refund 7",
      output: "Refunded.",
      usd: null,
      labels: { level: 2 },
    },
    {
      agent: "desk",
      version: "1.10",
      input: "Hi",
      output: "Hello",
      startedAt: Date.UTC(2026, 2, 1, 10),
      source: "transcript",
    },
  ]);

  const { error } = await app.json(["jobs", "import", "dialects.jsonl", "bare.jsonl", "dated.json"]);
  expect(error.message).toContain("dated.json:1: Not imported: the time 01/02/2026 is neither");
  const refunds = (await jobsIn(app)).filter(({ input }) => input === "Refund 7");
  expect(refunds.filter(({ status }) => status === "completed").map(toolsOf)).toEqual(
    Array(4).fill([["refund", { order: 7 }, "succeeded"]]),
  );
  expect(refunds.filter(({ status }) => status === "incomplete")).toHaveLength(1);
});

test("jobs are listed by filter and by page, and shown with their trace", async () => {
  const traces = [1, 2, 3].map((trace) =>
    request(refundSpans(trace, { "tenant.id": trace === 3 ? "\u001b[2Jb" : "a" })),
  );
  const app = project({ "traces.json": json(traces) });
  expect((await app.cli("jobs", "list")).stdout).toContain("No jobs yet");
  await importInto(app, "traces.json");
  const { stdout } = await app.cli("jobs", "list", "--tenant", "a", "--limit", "1", "--until", "2026-06-02");
  expect(stdout).toMatch(/support +completed +1 +\$0\.000042 +1s +Refund order \d\n1 of 2 jobs/);
  const after = /--after (\w+)/.exec(stdout)[1];
  const { result } = await app.json(["jobs", "list", "--tenant", "a", "--after", after]);
  expect(result).toMatchObject([{ tenant: "a", id: expect.not.stringContaining(after) }]);
  const shown = (await app.cli("jobs", "show", "3".padStart(32, "0"))).stdout;
  expect(shown).toContain('tool  refund {"order":3} → done');
  expect(shown).toContain("Tenant    \\u001b[2Jb");
  expect(await app.json(["jobs", "list", "--since", "yesterday"])).toMatchObject({ code: 2 });
});
