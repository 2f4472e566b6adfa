import { expect } from "vitest";
import { hasPython, inPython } from "../../frameworks/support.js";
import type { Given } from "../reader.js";

export default {
  lacks: !hasPython,
  files: {
    "shop/__init__.py": "",
    "shop/agent.py": `from dataclasses import dataclass
from pydantic_ai import Agent

@dataclass
class Deps:
    customer: str

agent = Agent("openai-chat:gpt-6-luna", deps_type=Deps, instructions=lambda run: f"You help {run.deps.customer}.")
`,
    "evals/wrapped.eval.yaml": `agent: { module: shop_agent.py, export: answer }
cases: [{ input: Where is order 8?, context: { customer: Ada }, expect: { contains: shipped } }]
`,
  },
  async after({ screen: [first, checked], sh, provider }) {
    expect(first).toContain("6 of 6 passed");
    expect(checked).toContain("3 of 3 passed");
    const wrapped = await sh(`source ${inPython.VIRTUAL_ENV}/bin/activate && stillpass run wrapped --repeats 1`);
    expect(wrapped.printed).toContain("1 of 1 passed");
    expect(provider.requests.at(-1).messages[0].text).toBe("You help Ada.");
  },
} satisfies Given;
