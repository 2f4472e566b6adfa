// The agent and the cases that every tool runs. Each case has two checks: it contains its input, and it matches FORM.
const { BENCH_CASES, BENCH_CALLS, BENCH_CONCURRENCY, BENCH_SDK } = process.env;

export const concurrency = Number(BENCH_CONCURRENCY);
export const FORM = /^Noted: /;
export const inputs = () => Array.from({ length: Number(BENCH_CASES) }, (_, index) => `Where is order ${index}?`);

async function echo(input) {
  return `Noted: ${input}`;
}

async function askModel(input) {
  const messages = [];
  for (let call = 0; call < Number(BENCH_CALLS); call++) {
    messages.push({ role: "user", content: call === 0 ? input : "Go on." });
    const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
      method: "POST",
      headers: { authorization: `Bearer ${process.env.OPENAI_API_KEY}`, "content-type": "application/json" },
      body: JSON.stringify({ model: "gpt-4o-mini", messages }),
    });
    if (!response.ok) throw new Error(`HTTP ${response.status}: ${await response.text()}`);
    messages.push((await response.json()).choices[0].message);
  }
  return `${messages.at(-1).content}: ${input}`;
}

async function askBySdk(input) {
  const [{ generateText }, { openai }] = await Promise.all([import("ai"), import("@ai-sdk/openai")]);
  const messages = [];
  for (let call = 0; call < Number(BENCH_CALLS); call++) {
    messages.push({ role: "user", content: call === 0 ? input : "Go on." });
    const { text } = await generateText({ model: openai.chat("gpt-4o-mini"), messages });
    messages.push({ role: "assistant", content: text });
  }
  return `${messages.at(-1).content}: ${input}`;
}

export const agent = BENCH_SDK ? askBySdk : Number(BENCH_CALLS) > 0 ? askModel : echo;
