import { expect, test } from "vitest";
import { fileRefOf } from "../../src/base/media-folder.js";
import { runJudge } from "../../src/checks/judge/judge.js";
import { verdict } from "../judges/support.js";
import { PDF, SPRING, SUMMER } from "./support.js";

const contents = new Map();
function stored(name: string, bytes: Buffer, mediaType = "") {
  const ref = fileRefOf(name, bytes, mediaType);
  contents.set(ref.sha256, bytes);
  return ref;
}
const photo = stored("img/a.png", SPRING);

async function shown(options: object, input: unknown, more = {}) {
  const asked = [];
  const ask = async (prompt) => {
    asked.push(prompt);
    return { text: verdict({ right: true }) };
  };
  const work = {
    turns: [{ input, output: "Green" }],
    trace: null,
    contentOf: ({ sha256 }) => contents.get(sha256),
    ...more,
  };
  await runJudge({ model: "a/b", criteria: { right: "It is right" }, ...options }, work, ask, { mask: (text) => text });
  const [{ system, messages }] = asked;
  return {
    system,
    record: JSON.parse(messages[0].text),
    media: messages[0].media?.map(({ base64 }) => Buffer.from(base64, "base64")),
  };
}

test("images and PDFs are attached once each, and a text stands in the record", async () => {
  const notes = stored("notes.md", Buffer.from("# Hé"), "text/markdown");
  const { record, media } = await shown({}, { photo, notes, again: photo }, { reference: stored("b.pdf", PDF) });
  const first = { file: "a.png", attachment: 1 };
  expect(record.task).toEqual({ photo: first, notes: { file: "notes.md", text: "# Hé" }, again: first });
  expect(record.reference).toEqual({ file: "b.pdf", attachment: 2 });
  expect(media).toEqual([SPRING, PDF]);
});

test("only a judge of the trace sees what the agent sent to its model", async () => {
  const steps = [{ kind: "model", messages: [{ role: "user", text: "[image]", files: [stored("image", SUMMER)] }] }];
  const [without, withTrace] = [
    await shown({}, "Hi", { trace: { steps } }),
    await shown({ trace: true }, "Hi", { trace: { steps } }),
  ];
  expect([without.media, without.system.includes("attachment")]).toEqual([undefined, false]);
  expect([withTrace.media, withTrace.record.sentToModel]).toEqual([[SUMMER], [{ file: "image", attachment: 1 }]]);
});

test.for([
  [stored("a.wav", Buffer.from("RIFF"), "audio/wav"), "a.wav (audio/wav) is not PNG"],
  [stored("a.txt", Buffer.from([0xff]), "text/plain"), "UTF-8 text"],
  [fileRefOf("gone.pdf", Buffer.from("%PDF-2"), ""), "gone.pdf is no longer stored"],
  [{ ...photo, size: 21e6 }, "over 100 files or 20 MB"],
])("a judge that cannot see a file does not decide, unless it is told to do without: %#", async ([ref, cause]) => {
  await expect(shown({}, ref)).rejects.toThrow(cause as string);
  const { record, media } = await shown({ files: false }, ref);
  expect([Object.keys(record.task), media]).toEqual([["file"], undefined]);
});
