// The URL is hard-coded. Run this only under Stillpass: alone, it calls the real host.
import { z } from "zod";
import { instructions, shopTools } from "./shop.js";

const tools = shopTools.map(({ name, description, schema }) => ({
  type: "function",
  function: { name, description, parameters: z.toJSONSchema(schema) },
}));

export default async function answer(input) {
  const messages = [
    { role: "system", content: instructions },
    { role: "user", content: input },
  ];
  for (;;) {
    const response = await fetch("https://api.openai.com/v1/chat/completions", {
      method: "POST",
      headers: { "content-type": "application/json", authorization: `Bearer ${process.env.OPENAI_API_KEY}` },
      body: JSON.stringify({ model: "gpt-5-mini", messages, tools }),
    });
    if (!response.ok) throw new Error(`${response.status}: ${await response.text()}`);
    const { message } = (await response.json()).choices[0];
    if (!message.tool_calls?.length) return message.content;
    messages.push(message);
    for (const { id, function: call } of message.tool_calls) {
      const result = await shopTools.find(({ name }) => name === call.name).run(JSON.parse(call.arguments));
      messages.push({ role: "tool", tool_call_id: id, content: JSON.stringify(result) });
    }
  }
}
