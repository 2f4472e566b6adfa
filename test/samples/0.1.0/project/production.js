import { record } from "stillpass";
const answer = record("support", async (question) => {
  const body = JSON.stringify({ model: "gpt-5-mini", messages: [{ role: "user", content: question }] });
  const reply = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", body });
  return (await reply.json()).choices[0].message.content;
}, { version: "1", about: (_question, subject) => ({ subject, tenant: "acme" }) });
await answer(process.argv[2], process.argv[3]);
