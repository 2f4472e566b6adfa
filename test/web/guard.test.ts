import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/project.js";
import { ranDesk, SUITE, serve } from "./support.js";

const LABELS = "evals/labels/desk.jsonl";

test("only this machine's own pages, with the token, are answered", async () => {
  const { where, artifact, attempts } = await ranDesk();
  const [ui, other] = await Promise.all([serve(where), serve(where)]);
  const label = `/runs/${artifact.id}/label`;
  const save = `/runs/${artifact.id}/cases/1/attempts/1/save`;
  const fields = {
    ...(await ui.hidden(save)),
    id: attempts[0].id,
    judge: "tone",
    labeler: "anna",
    passed: "true",
    name: "x",
  };

  expect(ui.origin).toBe(`http://127.0.0.1:${ui.port}`);
  if (existsSync("/proc/net/tcp")) {
    const port = Number(ui.port).toString(16).toUpperCase().padStart(4, "0");
    expect(readFileSync("/proc/net/tcp", "utf8")).toContain(`0100007F:${port} 00000000:0000 0A`);
  }
  expect(ui.token).toMatch(/^[0-9a-f]{32}$/);
  expect(other.token).not.toBe(ui.token);

  const refused = [
    await ui.send(`${ui.origin}/`),
    await ui.send(`${ui.origin}/nowhere`),
    await ui.send(`${ui.origin}/?token=${other.token}`),
    await ui.get("/", { headers: { host: `example.test:${ui.port}` } }),
    await ui.get("/", { headers: { host: `localhost:${other.port}` } }),
  ];
  for (const path of [label, save]) {
    refused.push(
      await ui.post(`${path}?token=${ui.token}`, { ...fields, token: "" }),
      await ui.post(path, fields, { origin: other.origin }),
      await ui.post(path, fields, { origin: "null" }),
      await ui.post(path, fields, { origin: "null", "sec-fetch-site": "same-site" }),
      await ui.post(path, fields, { host: "example.test" }),
    );
  }
  expect(refused.map(({ status }) => status)).toEqual(refused.map(() => 403));
  expect(refused.map(({ text }) => text).join()).not.toContain(ui.token);

  expect(await ui.get("/", { method: "DELETE" })).toMatchObject({ status: 405, headers: { allow: "GET, HEAD" } });
  expect((await ui.get(label, { method: "PUT" })).status).toBe(405);
  expect((await ui.post("/", fields)).status).toBe(405);
  const large = { ...fields, note: "x".repeat(65_536) };
  expect((await ui.post(label, large)).status).toBe(413);
  expect((await ui.post(save, large, { "transfer-encoding": "chunked" })).status).toBe(413);
  expect([existsSync(join(where.dir, LABELS)), where.read("desk.eval.ts")]).toEqual([false, SUITE]);

  expect(await ui.get("/", { method: "HEAD", headers: { host: `localhost:${ui.port}` } })).toMatchObject({
    status: 200,
    text: "",
  });
  expect((await ui.post(label, fields, { origin: ui.origin })).status).toBe(303);
  for (const { headers } of [await ui.get("/"), await ui.get("/nowhere"), refused[0]]) {
    expect(headers).toMatchObject({
      "content-security-policy": expect.stringMatching(
        /^default-src 'none'; style-src 'sha256-.*frame-ancestors 'none'$/,
      ),
      "referrer-policy": "no-referrer",
      "cache-control": "no-store",
      "x-content-type-options": "nosniff",
    });
  }

  ui.child.kill("SIGINT");
  const { code, stdout, stderr } = await ui.ended;
  expect([code, stderr, stdout.split(ui.token).length - 1]).toEqual([0, "", 1]);
});

test("a folder's other files are listed with why, and nothing beyond it is served", async () => {
  const { where, text } = await ranDesk({ "out/notes.json": "{}", "out/readme.txt": "" });
  where.write({
    "out/desk.json": text,
    "out/cut.json": text.slice(0, -200),
    "out/newer.json": text.replace(/"version": \d+/, '"version": 99'),
    "out/bad case.json": text.replace('"checks":[{', '"checks":[null,{'),
    "beside.json": text,
  });
  const ui = await serve(where, "--dir", "out");
  expect((await ui.get("/")).text).toMatch(/cut\.json.*not whole JSON.*newer\.json.*version 99.*notes\.json.*kind/s);
  const statuses = {
    "desk.json": 200,
    "notes.json": 422,
    "cut.json": 422,
    "bad%20case.json": 422,
    "readme.txt": 404,
    "gone.json": 404,
    "..%2Fbeside.json": 404,
    "desk.json/cases/4": 404,
    "desk.json/cases/1/attempts/3": 404,
    "desk.json/label?judge=other": 404,
    "desk.json/label?item=99": 404,
    "desk.json/compare?against=..%2Fbeside.json": 404,
  };
  for (const [path, status] of Object.entries(statuses))
    expect([path, (await ui.get(`/runs/${path}`)).status]).toEqual([path, status]);
});

test("a label that does not fit is refused, and a file that does not read is never rewritten", async () => {
  const { where, artifact, attempts } = await ranDesk({ "tags.yaml": "tags: [rude]" });
  const ui = await serve(where, "--labels-dir", "marks", "--taxonomy", "tags.yaml");
  const label = (more = {}) =>
    ui.post(`/runs/${artifact.id}/label`, {
      id: attempts[0].id,
      judge: "tone",
      labeler: "anna",
      passed: "true",
      ...more,
    });

  for (const wrong of [
    { passed: "" },
    { score: "5" },
    { tags: "curt" },
    { judge: "expect" },
    { id: "x" },
    { labeler: " " },
  ]) {
    expect([wrong, (await label(wrong)).status]).toEqual([wrong, 400]);
  }
  await Promise.all([label(), label({ labeler: "ben" })]);
  await label({ labeler: "Anna", passed: "false", tags: "rude" });
  const saved = where.read("marks/desk.jsonl");
  expect(saved.trim().split("\n")).toHaveLength(2);
  expect(saved).toContain('"labeler":"Anna","passed":false,"tags":["rude"]');

  // A tag that was typed into the file outlives a change of its label.
  where.write({ "marks/desk.jsonl": saved.replace("rude", "typed") });
  expect((await ui.get(`/runs/${artifact.id}/cases/1`)).text).toContain('value="typed" checked');
  expect((await label({ tags: "typed" })).status).toBe(303);

  where.write({ "marks/desk.jsonl": `${saved}<<<<<<< HEAD\n` });
  expect(await label()).toMatchObject({ status: 409, text: expect.stringContaining("desk.jsonl:3") });
  expect(where.read("marks/desk.jsonl")).toBe(`${saved}<<<<<<< HEAD\n`);
  expect(await ui.get(`/runs/${artifact.id}/cases/1`)).toMatchObject({
    status: 200,
    text: expect.stringContaining("Labels cannot be shown"),
  });
});

test("a case is saved only from its own form, under a new name, into the file as it was", async () => {
  const { where, artifact, attempts } = await ranDesk();
  const ui = await serve(where);
  const path = `/runs/${artifact.id}/cases/1/attempts/1/save`;
  const form = { ...(await ui.hidden(path)), name: "new" };

  expect((await ui.post(path, { ...form, name: " " })).status).toBe(400);
  expect((await ui.post(path, { ...form, id: attempts[1].id })).status).toBe(400);
  expect((await ui.post(path.replace("attempts/1", "attempts/9"), form)).status).toBe(404);
  expect(await ui.post(path, { ...form, name: "late parcel" })).toMatchObject({
    status: 409,
    text: expect.stringContaining("already"),
  });
  // Only the run knows this name now.
  const edited = SUITE.replace('"wrong size"', '["wrong", "size"].join(" ")');
  where.write({ "desk.eval.ts": edited });
  expect(await ui.post(path, form)).toMatchObject({ status: 409, text: expect.stringContaining("has changed") });
  expect((await ui.post(path, { ...(await ui.hidden(path)), name: "wrong size" })).status).toBe(409);
  expect(where.read("desk.eval.ts")).toBe(edited);

  where.write({ "desk.eval.ts": SUITE.replace(/cases: \[.*\],/s, "cases: load(),") });
  const { text } = await ui.get(path);
  expect(text).toMatch(/desk-kept\.eval\.ts.*cannot be added to the suite itself.*Save the case.*My mug is broken/s);
});

test("an artifact cannot lead a case out of the project, or into a file that is no suite", async () => {
  const yaml = "agent: { command: [cat] }\ncases:\n  - input: Hi\n";
  const { where, artifact, attempts } = await ranDesk({
    "other.yaml": yaml,
    "node_modules/a/a.eval.yaml": yaml,
    "far.eval.yaml": "cases: ../home/cases.jsonl",
  });
  const outside = join(where.home, "a.eval.yaml");
  writeFileSync(outside, yaml);
  writeFileSync(join(where.home, "cases.jsonl"), "");
  symlinkSync(outside, join(where.dir, "link.eval.yaml"));
  where.write({ "out/.keep": "" });
  const ui = await serve(where, "--dir", "out");

  const { tryCase } = await import("../../src/suite/case-writer/add-case.js");
  const files = [
    outside,
    "../home/a.eval.yaml",
    "link.eval.yaml",
    "other.yaml",
    "node_modules/a/a.eval.yaml",
    "far.eval.yaml",
  ];
  for (const [nth, file] of files.entries()) {
    where.write({ [`out/${nth}.json`]: JSON.stringify({ ...artifact, file }) });
    const path = `/runs/${nth}.json/cases/1/attempts/1`;
    const { hash } = await tryCase(file === outside ? file : join(where.dir, file), { input: "new" }, []);
    expect([file, (await ui.post(`${path}/save`, { id: attempts[0].id, hash, name: "new" })).status]).toEqual([
      file,
      409,
    ]);
    expect((await ui.get(`${path}/save`)).text).not.toContain("Save the case");
  }
  expect((await ui.get("/runs/1.json/cases/1")).text).toContain(
    "It cannot be saved as a case. This project does not have",
  );
  expect([readFileSync(outside, "utf8"), where.read("other.yaml"), where.read("../home/cases.jsonl")]).toEqual([
    yaml,
    yaml,
    "",
  ]);
});

test("wrong usage ends it before it serves", async () => {
  const where = project({ "bad.yaml": "tags: [Not Kebab]" });
  const taken = await serve(where);
  expect((await taken.get("/")).text).toContain("No runs yet");
  const cases: [string[], string][] = [
    [["--dir", "bad.yaml/x"], "ui.no-folder"],
    [["--port", "65536"], "usage.option-value"],
    [["--port", taken.port], "ui.port-unavailable"],
    [["--labeler", " "], "usage.option-value"],
    [["--labels-dir", "bad.yaml"], "usage.option-value"],
    [["--taxonomy", "gone.yaml"], "usage.option-value"],
    [["--taxonomy", "bad.yaml"], "taxonomy.invalid"],
  ];
  const ended = await Promise.all(cases.map(([args]) => where.json(["ui", "--port", "0", ...args])));
  expect(ended).toMatchObject(cases.map(([, code]) => ({ code: 2, error: { code } })));
});
