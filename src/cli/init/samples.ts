/** The first suite, whose agent needs no key. */
import { relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { builtFile } from "../../base/package.js";

export type SampleLanguage = "typescript" | "python";

const TYPESCRIPT_SUITE = `import { check, defineSuite } from "stillpass";

// Delete this function, and import your own agent: import { answer } from "../src/agent.js";
// Its model calls are traced and priced with no change to it.
async function answer(question: string): Promise<string> {
  return /refund/i.test(question) ? "Refunds take 5 days." : "We are open from 9 to 17.";
}

export default defineSuite({
  name: "first",
  agent: answer,
  checks: [check("is brief", ({ output }) => output.length < 200)],
  cases: [
    { name: "opening hours", input: "When are you open?", expect: { contains: "9 to 17" } },
    { name: "refund time", input: "How long does a refund take?", expect: { number: 5 } },
    { name: "no promise", input: "Can I get a refund today?", expect: { notContains: "today" } },
    // { input: "Refund order 7", expect: { tools: { required: [{ name: "refund", args: { orderId: "7" } }] } } },
  ],
});
`;

const PYTHON_AGENT = `# Name your own agent's function in first.eval.yaml. Its model calls are traced and priced with no change to it.
def answer(question: str) -> str:
    return "Refunds take 5 days." if "refund" in question.lower() else "We are open from 9 to 17."


def is_brief(output: str) -> bool:
    return len(output) < 200
`;

const yamlSuite = (schema: string): string => `# yaml-language-server: $schema=${schema}
name: first
agent: { module: first_agent.py, export: answer }
checks: [{ module: first_agent.py, export: is_brief }]
cases:
  - name: opening hours
    input: When are you open?
    expect: { contains: 9 to 17 }
  - name: refund time
    input: How long does a refund take?
    expect: { number: 5 }
  - name: no promise
    input: Can I get a refund today?
    expect: { notContains: today }
`;

/** Each file's text by its name in `folder`. The suite comes first. */
export function sampleFiles(language: SampleLanguage, folder: string): Record<string, string> {
  if (language === "typescript") return { "first.eval.ts": TYPESCRIPT_SUITE };
  const schema = relative(folder, fileURLToPath(builtFile("suite.schema.json"))).replaceAll(sep, "/");
  return { "first.eval.yaml": yamlSuite(schema), "first_agent.py": PYTHON_AGENT };
}
