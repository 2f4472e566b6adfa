import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { EVAL_TRACE } from "../../src/base/eval-trace-id.js";
import { findJob } from "../../src/jobs/queries.js";
import { intakeApp } from "../../src/web/server/intake.js";
import { newAddress, testStore } from "../support/stores.js";
import { inProtobuf } from "./protobuf.js";
import { allJobs, hexId, projectOn, refundSpans, request, span } from "./support.js";

const [JSON_TYPE, PROTOBUF] = ["application/json; charset=utf-8", "application/x-protobuf"];

async function endpoint() {
  const project = projectOn(await testStore(await newAddress("sqlite")));
  const app = intakeApp(async () => project);
  const post = async (body, type = JSON_TYPE, headers = {}, path = "/v1/traces") => {
    const response = await app.request(path, { method: "POST", body, headers: { "Content-Type": type, ...headers } });
    const { status } = response;
    return {
      status,
      type: response.headers.get("Content-Type"),
      retry: response.headers.get("Retry-After"),
      text: await response.text(),
    };
  };
  return { project, app, post };
}

test("JSON and protobuf are taken, plain or gzipped, and answered in kind", async () => {
  const { project, post } = await endpoint();
  const zipped = { "Content-Encoding": "gzip" };
  expect(await post(JSON.stringify(request(refundSpans(1))))).toMatchObject({
    status: 200,
    type: "application/json",
    text: "{}",
  });
  expect(await post(inProtobuf(request(refundSpans(2))), PROTOBUF)).toMatchObject({
    status: 200,
    type: PROTOBUF,
    text: "",
  });
  await post(gzipSync(JSON.stringify(request(refundSpans(3)))), JSON_TYPE, zipped);
  await post(gzipSync(inProtobuf(request(refundSpans(4)))), PROTOBUF, zipped);
  await post(JSON.stringify(request(refundSpans(5), { "stillpass.eval": "true" })));
  const ofEval = refundSpans(6).map((one) => ({ ...one, traceId: EVAL_TRACE.padEnd(32, "1") }));
  await post(JSON.stringify(request(ofEval)));
  // Ids in upper case, 64-bit numbers as numbers, and fields of a later version.
  const loose = refundSpans(10).map((one) => ({
    ...one,
    ...{ traceId: one.traceId.toUpperCase(), spanId: one.spanId.toUpperCase(), later: {}, status: null },
    startTimeUnixNano: Number(one.startTimeUnixNano),
  }));
  await post(JSON.stringify(request(loose)).replace(/"intValue":"(\d+)"/g, '"intValue":$1'));
  expect((await findJob(project.db, hexId(10, 32))).inputTokens).toBe(200);
  for (const empty of [["{}"], [""], ["", PROTOBUF]]) expect((await post(...empty)).status).toBe(200);
  expect((await allJobs(project)).map(({ input }) => input).sort()).toEqual(
    [1, 10, 2, 3, 4].map((order) => `Refund order ${order}`),
  );
});

test("spans that are refused make a partial success", async () => {
  const { project, post } = await endpoint();
  const mixed = request([...refundSpans(), span(7, null, {}, { traceId: "" }), span(8, null, {}, { traceId: "00" })]);
  const errorMessage = "2 items were left out, since a span has no valid trace id.";
  const answer = await post(JSON.stringify(mixed));
  expect([answer.status, JSON.parse(answer.text)]).toEqual([
    200,
    { partialSuccess: { rejectedSpans: "2", errorMessage } },
  ]);
  const length = (more: number) => String.fromCharCode(errorMessage.length + more);
  expect((await post(inProtobuf(mixed), PROTOBUF)).text).toBe(
    `\x0a${length(4)}\x08\x02\x12${length(0)}${errorMessage}`,
  );
  expect(await allJobs(project)).toHaveLength(1);

  expect((await post('{"resource_spans":[{}]}')).text).toMatch(/"rejectedSpans":"0".*has no resourceSpans/);

  const records = [
    { kind: "stillpass.job", version: 2 },
    { kind: "stillpass.job", version: 1, id: "../x" },
  ];
  const refused = JSON.parse((await post(JSON.stringify(records), JSON_TYPE, {}, "/v1/jobs")).text).partialSuccess;
  expect(refused).toEqual({
    rejectedJobs: "2",
    errorMessage: expect.stringMatching(/later version.*not valid at "id"/),
  });
});

test("bad data is not to be sent again, and what met a store that is down or busy is", async () => {
  const { project, app, post } = await endpoint();
  const zipped = { "Content-Encoding": "gzip" };
  const good = JSON.stringify(request(refundSpans()));
  expect(await post("{")).toMatchObject({ status: 400, text: '{"message":"The body is not a JSON object."}' });
  expect(await post("\x0a\x7fshort", PROTOBUF)).toMatchObject({ status: 400, type: PROTOBUF });
  expect((await post(good, JSON_TYPE, zipped)).status).toBe(400);
  expect((await post('{"resourceSpans":"x"}')).status).toBe(400);
  expect(await post("", PROTOBUF, {}, "/v1/metrics")).toMatchObject({ status: 404, type: PROTOBUF });
  expect((await post(good, "text/plain")).status).toBe(415);
  expect((await post(good, JSON_TYPE, { "Content-Encoding": "zstd" })).status).toBe(415);
  expect((await post(good, JSON_TYPE, { "Content-Length": String(2 ** 26 + 1) })).status).toBe(413);
  expect((await post(gzipSync(Buffer.alloc(2 ** 26 + 1), { level: 1 }), JSON_TYPE, zipped)).status).toBe(413);
  expect((await app.request("/v1/traces")).status).toBe(405);

  const candidatesToCheck = await Promise.all(Array.from({ length: 20 }, () => post(good)));
  expect(candidatesToCheck.filter(({ status, retry }) => status === 429 && retry === "1")).toHaveLength(4);
  expect(await allJobs(project)).toHaveLength(1);
  await project.db.schema.dropTable("waiting_spans").execute();
  expect(await post(good)).toMatchObject({ status: 503, retry: "1" });
});
