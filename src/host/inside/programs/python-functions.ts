/** A function in a Python file as an agent, a check, `setup` or `teardown`. It is given what its parameters name. */
import { basename } from "node:path";
import { canonicalJson, isObject } from "../../../base/json.js";
import { messageOf } from "../../../base/text.js";
import { CheckUndecided } from "../../../checks/undecided.js";
import type { CommandSpec } from "../../../suite/manifest.js";
import type { CheckContext } from "../../../suite/types.js";
import { turnFacts } from "../agents/turn-context.js";
import { AttemptAborted, type AttemptContext } from "../attempt/context.js";
import type { RunnerConnection } from "../connection.js";
import type { AgentDriver } from "../prepared-suite.js";
import { PythonError, PythonProcess } from "./python-process.js";

interface Parameter {
  name: string;
  required: boolean;
}

interface PythonFunction {
  /** The function has an `assert` and returns nothing. */
  asserts: boolean;
  /** Only what the function names is read, since reading an unknown trace or a stored attempt's state has a meaning. */
  call(attempt: AttemptContext, read: (field: string) => unknown, ...positional: unknown[]): Promise<unknown>;
}

const TRACE_FIELDS = ["toolCalls", "modelCalls", "steps", "skills"];
const PARAMETERS = {
  agent: ["history", "context", "state", "dir", "thread_id", "case_name", "repeat"],
  check: [
    ...["input", "output", "reference", "context", "turns", "state", "dir"],
    ...["tool_calls", "model_calls", "steps", "skills"],
  ],
  hook: ["case", "attempt_id", "state", "dir"],
};

const processes = new Map<string, PythonProcess>();
const functions = new Map<string, Promise<PythonFunction>>();

export async function pythonAgent(spec: CommandSpec, connection: RunnerConnection): Promise<AgentDriver> {
  // The agent's `env` is already among the host's variables.
  const answer = await pythonFunction({ ...spec, env: {} }, connection, "agent");
  return {
    call(input, call, attempt) {
      const facts = turnFacts(call);
      return answer
        .call(attempt, (field) => (field === "dir" ? call.dir : facts[field]), input)
        .catch((thrown) => {
          if (thrown instanceof AttemptAborted) throw thrown;
          const { name, frames = [] } = thrown instanceof PythonError ? thrown.raised : {};
          const stack = frames.map((frame) => `at ${frame}`).join("\n") || undefined;
          const threw = name ? { reason: `the agent threw ${messageOf(thrown)}`, threw: true, stack } : {};
          throw new AttemptAborted({ status: "failed", reason: messageOf(thrown), ...threw });
        });
    },
  };
}

export async function pythonHook(
  spec: CommandSpec,
  connection: RunnerConnection,
): Promise<(call: object, attempt: AttemptContext) => Promise<unknown>> {
  const hook = await pythonFunction(spec, connection, "hook");
  return async (call, attempt) => {
    const state = await hook
      .call(attempt, (field) => Reflect.get(call, field))
      .catch((thrown) => Promise.reject(thrown instanceof PythonError ? new Error(thrown.located) : thrown));
    return state ?? undefined;
  };
}

export async function pythonCheck(
  spec: CommandSpec,
  context: CheckContext,
  attempt: AttemptContext,
  connection: RunnerConnection,
): Promise<unknown> {
  const read = (field: string): unknown => Reflect.get(TRACE_FIELDS.includes(field) ? context.trace : context, field);
  try {
    const check = await pythonFunction(spec, connection, "check");
    const outcome = await check.call(attempt, read);
    if (outcome !== null || check.asserts) return outcome ?? true;
  } catch (thrown) {
    if (!(thrown instanceof PythonError && thrown.raised.name)) throw new CheckUndecided(messageOf(thrown));
    return { passed: false, reason: thrown.raised.name === "AssertionError" ? thrown.raised.message : thrown.located };
  }
  throw new CheckUndecided('returned None. Return True, False, {"passed": ...} or {"score": ...}, or only assert.');
}

export function pythonFunction(
  spec: CommandSpec,
  connection: RunnerConnection,
  role: keyof typeof PARAMETERS,
): Promise<PythonFunction> {
  const key = canonicalJson([spec, role]);
  if (!functions.has(key)) functions.set(key, load(spec, connection, role));
  return functions.get(key) as Promise<PythonFunction>;
}

async function load(
  spec: CommandSpec,
  connection: RunnerConnection,
  role: keyof typeof PARAMETERS,
): Promise<PythonFunction> {
  const [, file = "", name] = spec.command;
  // The agent never shares a process, since in a comparison its code is another revision's.
  const key = canonicalJson([file, spec.cwd ?? null, spec.env, role === "agent"]);
  const python = processes.get(key) ?? new PythonProcess(spec, connection);
  processes.set(key, python);
  const found = await python.ask({ describe: name }).catch((thrown) => Promise.reject(importFault(thrown, file)));
  const { parameters, asserts } = found as { parameters: Parameter[]; asserts: boolean };

  const known = PARAMETERS[role];
  const named = role === "agent" ? parameters.slice(1) : parameters;
  const unknown = named.find((one) => one.required && !known.includes(one.name));
  if (unknown) {
    const offered = `${role === "agent" ? "the input first, then " : ""}any of ${known.join(", ")}`;
    throw new Error(
      `${name} in ${basename(file)} needs \`${unknown.name}\`, which is not given. It may take ${offered}.`,
    );
  }
  const wanted = named.filter((one) => known.includes(one.name));
  return {
    asserts,
    async call(attempt, read, ...positional) {
      const given = wanted
        .map((one) => ({ ...one, value: read(one.name.replace(/_(.)/g, (_, letter) => letter.toUpperCase())) ?? null }))
        // A function that was written for production keeps its own default where the case has nothing to say.
        .filter(({ required, value }) => required || role !== "agent" || !isEmpty(value));
      const values = Object.fromEntries(given.map((one) => [one.name, one.value]));
      if (role === "agent" && attempt.turn === 1) attempt.cleanups.push(() => python.endLeftovers(attempt));
      return python.ask({ call: name, positional, named: values }, attempt);
    },
  };
}

function isEmpty(value: unknown): boolean {
  return value === null || ((Array.isArray(value) || isObject(value)) && Object.keys(value).length === 0);
}

function importFault(thrown: unknown, file: string): unknown {
  if (!(thrown instanceof PythonError) || !thrown.raised.name) return thrown;
  const { name, python } = thrown.raised;
  const way = `It ran with ${python}. Install the package there, or activate the environment that has it.`;
  return new Error(
    `importing ${basename(file)} raised ${thrown.located}.${name === "ModuleNotFoundError" ? ` ${way}` : ""}`,
  );
}
