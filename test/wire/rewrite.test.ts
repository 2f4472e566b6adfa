/** What `why` does to a request, in every dialect. */
import { describe, expect, test } from "vitest";
import {
  answered,
  DIALECTS,
  readRequest,
  readWholeReply,
  withModel,
  withPatchedMessage,
  withToolField,
} from "../../src/wire/index.js";
import { OPENING, PATHS, reply } from "../gateway/in-process.js";
import { DIALECTS as NAMES } from "./support.js";

describe.each(NAMES)("%s", (dialect) => {
  const { editor } = DIALECTS[dialect];
  const path = PATHS[dialect];
  const { native, calls } = readWholeReply(editor, Buffer.from(reply(dialect, ["look"])));
  const results = [{ call: calls[0].call, at: 0, text: "It is late", failed: false }];
  const opening = { ...OPENING[dialect], store: false };
  const body = editor.withInstructions(answered(editor, opening, native, results), "Be brief");
  const request = { dialect, path, body };
  const textsOf = (changed) => readRequest(dialect, path, changed).messages.map(({ text }) => text);

  test("the instructions, a message and a tool's result are each changed alone", () => {
    const texts = textsOf(body);
    expect(texts).toEqual(["Be brief", "Hi", "", "It is late"]);
    for (const at of [0, 1, 3]) {
      const changed = withPatchedMessage(request, at, [{ from: 0, to: 2, text: "So", rank: 0 }]);
      expect(textsOf(changed)).toEqual(texts.with(at, `So${texts[at].slice(2)}`));
    }
    expect(textsOf(editor.withInstructions(body, ""))).toEqual(texts.slice(1));
  });

  test("a tool's description and schema, and the model, are changed", () => {
    const payOf = (changed) => readRequest(dialect, path, changed).tools[1];
    expect(payOf(withToolField(request, "pay", "description", "Pays")).description).toBe("Pays");
    expect(payOf(withToolField(request, "pay", "parameters", { type: "object" })).parameters).toEqual({
      type: "object",
    });
    const swapped = withModel(dialect, path, body, "other-v1");
    expect(readRequest(dialect, swapped.path, swapped.body).model).toBe("other-v1");
  });
});
