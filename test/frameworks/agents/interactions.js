/** `@google/genai` on Interactions. An even order's replies are streamed, and from order 3 on nothing is stored. */
import { GoogleGenAI } from "@google/genai";
import { z } from "zod";
import { instructions, shopTools } from "./shop.js";

const client = new GoogleGenAI({});
const settings = {
  model: "gemini-2.5-flash",
  system_instruction: instructions,
  tools: shopTools.map(({ name, description, schema }) => ({
    type: "function",
    name,
    description,
    parameters: z.toJSONSchema(schema),
  })),
};

async function streamed(request) {
  const reply = { steps: [], output_text: "" };
  const json = [];
  for await (const { interaction, index, step, delta } of await client.interactions.create({
    ...request,
    stream: true,
  })) {
    reply.id ??= interaction?.id;
    if (step) reply.steps[index] = step;
    if (delta?.type === "text") reply.output_text += delta.text;
    if (delta?.type === "arguments_delta") json[index] = (json[index] ?? "") + delta.arguments;
  }
  return {
    ...reply,
    steps: reply.steps.map((step, at) => (json[at] ? { ...step, arguments: JSON.parse(json[at]) } : step)),
  };
}

export async function answer(question) {
  const order = Number(question.at(-1));
  const create = order % 2 === 0 ? streamed : (request) => client.interactions.create(request);
  const history = [{ type: "user_input", content: [{ type: "text", text: question }] }];
  let next = order < 3 ? { input: question } : { input: history, store: false };
  for (;;) {
    const { id, steps, output_text } = await create({ ...settings, ...next });
    const results = [];
    for (const { id: call_id, name, arguments: args } of steps.filter(({ type }) => type === "function_call")) {
      const result = JSON.stringify(await shopTools.find((tool) => tool.name === name).run(args));
      results.push({ type: "function_result", call_id, name, result });
    }
    if (results.length === 0) return output_text;
    history.push(...steps, ...results);
    next = order < 3 ? { input: results, previous_interaction_id: id } : next;
  }
}
