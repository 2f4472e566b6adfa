/** Claude's rule for preserved thinking, applied by a stand-in provider to all that a shadow run sends. */
import { expect, test } from "vitest";
import { canonicalJson } from "../../src/base/json.js";
import { attempt } from "../gateway/in-process.js";

const isThinking = ({ type }) => type === "thinking";
const blocksOf = ({ content }) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const signaturesIn = (messages) =>
  messages
    .flatMap(blocksOf)
    .filter(isThinking)
    .map(({ signature }) => signature);
const withoutThinking = (message) => ({
  role: message.role,
  content: blocksOf(message).filter((block) => !isThinking(block)),
});

/** Each reply thinks, and then calls the next of these tools, or answers. */
async function conversation(script: (string | null)[]) {
  const signed = new Map();
  const refused = [];
  const originOf = ({ system, tools }, messages) => ({
    prefix: canonicalJson([system, tools, messages.map(withoutThinking)]),
    previous: signaturesIn(messages).at(-1),
  });
  const answers = script.map((name, at) => (response) => {
    const request = gateway.sent().at(-1);
    for (const [place, message] of request.messages.entries()) {
      const [signature] = signaturesIn([message]);
      const [then, now] = [signed.get(signature), originOf(request, request.messages.slice(0, place))];
      if (then && (then.prefix !== now.prefix || (now.previous && now.previous !== then.previous)))
        refused.push(signature);
    }
    signed.set(`s${at}`, originOf(request, request.messages));
    const said = name
      ? { type: "tool_use", id: `t${at}`, name, input: { id: "7" } }
      : { type: "text", text: `Done ${at}` };
    const content = [{ type: "thinking", thinking: "Hm", signature: `s${at}` }, said];
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ id: `m${at}`, content }));
  });
  const gateway = await attempt("anthropic", answers);
  const messages = [];

  /** One turn of an agent, which then keeps what `keep` makes of its history. */
  const turn = async (system, keep = (all) => all) => {
    messages.push({ role: "user", content: `Turn ${messages.length}` });
    for (let call = {}; call; ) {
      const { content } = JSON.parse((await gateway.send({ system, messages })).text);
      messages.push({ role: "assistant", content });
      call = content.find(({ type }) => type === "tool_use");
      if (call)
        messages.push({ role: "user", content: [{ type: "tool_result", tool_use_id: call.id, content: "seen" }] });
    }
    messages.splice(0, messages.length, ...keep([...messages]));
  };
  return { turn, refused, last: () => gateway.sent().at(-1).messages };
}

const textOnly = (messages) =>
  messages.map(withoutThinking).filter(({ content }) => content.every(({ type }) => type === "text"));

test("hidden thinking is left out once the system prompt has changed, and the hidden call stays", async () => {
  const { turn, refused, last } = await conversation(["pay", null, "pay", "look", null, null]);
  for (const system of ["It is 9:00", "It is 9:01", "It is 9:02"]) await turn(system, textOnly);
  expect([refused, signaturesIn(last())]).toEqual([[], []]);
  expect(
    last()
      .flatMap(blocksOf)
      .find(({ name }) => name === "pay"),
  ).toBeDefined();
});

test("hidden thinking stays while nothing before it changes", async () => {
  const { turn, refused, last } = await conversation(["pay", null, "pay", null, null]);
  for (let turns = 0; turns < 3; turns++) await turn("Be kind", textOnly);
  expect([refused, signaturesIn(last())]).toEqual([[], ["s0", "s2"]]);
});

test("hidden thinking goes when the agent forgets a call before it", async () => {
  const { turn, refused, last } = await conversation(["look", "pay", null, null]);
  for (let turns = 0; turns < 2; turns++) await turn("Be kind", textOnly);
  expect([refused, signaturesIn(last())]).toEqual([[], []]);
});

test("an agent that keeps all its thinking gets the hidden thinking back between its own", async () => {
  const { turn, refused, last } = await conversation(["look", "pay", null, "pay", null, null]);
  for (let turns = 0; turns < 3; turns++) await turn("Be kind");
  expect([refused, signaturesIn(last())]).toEqual([[], ["s0", "s1", "s2", "s3", "s4"]]);
});

test("an agent that drops its oldest thinking leaves no gap behind hidden thinking", async () => {
  const { turn, refused, last } = await conversation(["pay", "look", null, null]);
  await turn("Be kind", (all) => all.with(1, withoutThinking(all[1])));
  await turn("Be kind");
  expect([refused, signaturesIn(last())]).toEqual([[], ["s2"]]);
});
