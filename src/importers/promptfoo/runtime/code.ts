/** Runs the JavaScript and Python that a promptfoo config holds or names. */
import { execFile } from "node:child_process";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";
import { type Json, parseJson, stringifyJson } from "../../../base/json.js";
import { CheckUndecided } from "../../../checks/undecided.js";
import { activated } from "../../../suite/files/virtual-environment.js";

/** One line is an expression. Several are a function's body, which must `return`. */
export async function runJavaScript(code: unknown, output: unknown, context: object): Promise<unknown> {
  if (typeof code === "function") return code(output, context);
  return new Function("output", "context", bodyOf(String(code).trimEnd()))(output, context);
}

function bodyOf(code: string): string {
  if (code.includes("\n")) return code;
  if (!/^\s*(const|let|var)\s/.test(code)) return `return ${code}`;
  // A line of several statements gives the value of its last, unless it has a `return`, which no script may.
  try {
    new Script(code);
    return `return eval(${stringifyJson(code)})`;
  } catch {
    return code;
  }
}

export interface PythonFile {
  file: URL;
  /** Default: `get_assert`. */
  function?: string;
}

/** What the user's code prints goes to stderr, so that stdout holds only the result. */
const CALLER = `
import json, math, os, runpy, sys
job, out, sys.stdout = json.load(sys.stdin), sys.stdout, sys.stderr
try:
    if "file" in job:
        sys.path.insert(0, os.path.dirname(job["file"]))
        function = runpy.run_path(job["file"])[job["function"]]
    else:
        names = {"json": json, "math": math}
        exec("def main(output, context):\\n" + job["body"], names)
        function = names["main"]
    result = function(job["output"], job["context"])
    if hasattr(result, "__await__"):
        import asyncio
        result = asyncio.run(result)
    reply = {"result": result}
except ImportError as error:
    reply = {"missing": str(error)}
except Exception as error:
    reply = {"error": f"{type(error).__name__}: {error}"}
json.dump(reply, out, default=lambda value: value.item() if hasattr(value, "item") else vars(value))
`;

/** A missing interpreter or package says nothing of the answer, and leaves the attempt unscored. */
export async function runPython(code: string | PythonFile, output: unknown, context: object): Promise<unknown> {
  const job =
    typeof code === "string"
      ? { body: (code.includes("\n") ? code : `return ${code}`).replace(/^/gm, "    ") }
      : { file: fileURLToPath(code.file), function: code.function ?? "get_assert" };
  const program = process.env.PROMPTFOO_PYTHON ?? "python3";
  const env = activated(process.env, { command: [program], env: {} }, job.file ? dirname(job.file) : process.cwd());
  const printed = await new Promise<string>((resolve, reject) => {
    const child = execFile(program, ["-B", "-c", CALLER], { env, maxBuffer: 64e6 }, (error, stdout, stderr) => {
      const cause = stderr.trim().split("\n").at(-1) || error?.code;
      if (error) reject(new CheckUndecided(`${program} gave no result: ${cause}`));
      else resolve(stdout);
    });
    child.stdin?.on("error", () => {}).end(stringifyJson({ ...job, output, context }));
  });
  const reply = parseJson(printed.split("\n").at(-1) ?? "") as Record<string, Json> | undefined;
  if (!reply || reply.missing)
    throw new CheckUndecided(`its Python cannot run: ${reply?.missing ?? "it gave no result"}`);
  if (reply.error) throw new Error(String(reply.error));
  return reply.result;
}
