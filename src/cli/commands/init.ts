import { existsSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { EXIT, StillpassError } from "../../base/errors.js";
import { writeWhole } from "../../base/files.js";
import { builtFile } from "../../base/package.js";
import type { CommandOutcome, Output } from "../output.js";

type Language = "typescript" | "python";

const TYPESCRIPT_SUITE = `import { check, defineSuite } from "stillpass";

// Import your own agent in place of this one. Its model calls are traced and priced with no change to it.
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
  ],
});
`;

const PYTHON_AGENT = `import sys


# Call your own agent in place of this one. Its model calls are traced and priced with no change to it.
def answer(question: str) -> str:
    return "Refunds take 5 days." if "refund" in question.lower() else "We are open from 9 to 17."


print(answer(sys.stdin.read()))
`;

const yamlSuite = (schema: string): string => `# yaml-language-server: $schema=${schema}
name: first
agent: { command: [python3, first_agent.py] }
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

export function init(flags: { language?: Language }, output: Output): CommandOutcome {
  const inPython =
    !existsSync("tsconfig.json") && ["pyproject.toml", "requirements.txt"].some((file) => existsSync(file));
  const language = flags.language ?? (inPython ? "python" : "typescript");
  const folder = resolve("evals");
  const schema = relative(folder, fileURLToPath(builtFile("suite.schema.json"))).replaceAll(sep, "/");
  const files: [string, string][] =
    language === "typescript"
      ? [[join(folder, "first.eval.ts"), TYPESCRIPT_SUITE]]
      : [
          [join(folder, "first.eval.yaml"), yamlSuite(schema)],
          [join(folder, "first_agent.py"), PYTHON_AGENT],
        ];

  const taken = [...files.map(([path]) => path), join(folder, "first.eval.ts"), join(folder, "first.eval.yaml")].find(
    (path) => existsSync(path),
  );
  if (taken) {
    throw new StillpassError(EXIT.conflict, {
      code: "init.exists",
      file: taken,
      message: "It exists already, so nothing was written.",
      hint: "Run it with: stillpass run",
    });
  }
  for (const [path, text] of files) writeWhole(path, [text]);
  output.print(["Your first suite needs no key. Run it with: npx stillpass run"]);
  return { result: { language }, created: files.map(([path]) => path) };
}
