/** `traced` in Python functions, and in commands of both languages. The tools log what really ran. */
import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { DEFAULT_STUB } from "../../src/gateway/shadow/access.js";
import { linesOf } from "../host/support.js";
import { overlapping } from "../support/overlapping.js";
import { ASK, lacksPython, model, project, repository } from "../support/project.js";
import { outline, stepsOf } from "../trace/support.js";

const PYTHON = `
import asyncio, json, os, sys, urllib.request
from concurrent.futures import ThreadPoolExecutor
from stillpass import traced

def log(text):
    with open("log", "a") as file: print(text, file=file)

def ask(text):
    body = json.dumps({"model": "gpt-4o-mini", "messages": [{"role": "user", "content": text}]}).encode()
    return json.load(urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body))["choices"][0]["message"]["content"]

@traced
def get_order(id):
    log("get_order")
    return {"id": id}

@traced("refund")
async def pay_back(id):
    log("refund")
    return "paid"

@traced(kind="undo")
def revert():
    log("revert")
    raise KeyError("too late")

@traced(kind="retrieval")
def search(query):
    with ThreadPoolExecutor() as pool: return pool.submit(ask, query).result()

async def answer(text):
    ask(text)
    results = [get_order("7"), await pay_back("7"), search("Rank")]
    try: revert()
    except KeyError: results.append("caught")
    return json.dumps(results, separators=(",", ":"))

if __name__ == "__main__": print(asyncio.run(answer(sys.stdin.read())))
`;

const NODE = `
import { appendFileSync, readFileSync } from "node:fs";
import { traced } from "stillpass";
${ASK}
const log = (text) => appendFileSync("log", text + "\\n");
const getOrder = traced("get_order", ({ id }) => (log("get_order"), { id }));
const refund = traced("refund", async () => (log("refund"), "paid"));
const revert = traced("revert", () => { log("revert"); throw new RangeError("too late"); }, { kind: "undo" });
const search = traced("search", ask, { kind: "retrieval" });
await ask(readFileSync(0, "utf8"));
const results = [getOrder({ id: "7" }), await refund({ id: "7" }), await search("Rank")];
try { revert(); } catch (error) { if (error.name === "RangeError") results.push("caught"); }
console.log(JSON.stringify(results));
`;

const AGENTS = {
  "a Python function": { module: "agent.py", export: "answer" },
  "a Python command": { command: ["python3", "agent.py"] },
  "a Node command": { command: ["node", "agent.js"] },
};

for (const [name, agent] of Object.entries(AGENTS)) {
  describe.skipIf(lacksPython && name.includes("Python"))(name, () => {
    overlapping("has its traced calls merged, nested, replayed and stubbed", async () => {
      const provider = await model(({ lastUser }) =>
        lastUser === "Hi" ? { toolCalls: [{ name: "get_order", args: { id: "7" } }] } : "Ranked",
      );
      const suite = `export default { agent: ${JSON.stringify(agent)}, repeats: 1, readOnly: ["get_order"],
        stubs: { refund: ({ id }, { context }) => context.stub + id },
        cases: [{ input: "Hi", context: { stub: "stub " }, expect: { tools: { required: ["refund"] } } }] };`;
      const shop = project({ "agent.py": PYTHON, "agent.js": NODE, "a.eval.js": suite }, provider.env);
      mkdirSync(join(shop.dir, "node_modules"));
      symlinkSync(repository, join(shop.dir, "node_modules/stillpass"));
      const run = async (flag: string) => {
        shop.write({ log: "" });
        const [attempt] = (await shop.run([flag])).attempts;
        expect(attempt).toMatchObject({ status: "passed" });
        return {
          attempt,
          output: JSON.parse(attempt.output),
          steps: outline(attempt.trace),
          ran: linesOf(shop, "log"),
        };
      };

      const steps = "model get_order refund search:retrieval(model) revert:undo";
      const live = { output: [{ id: "7" }, "paid", "Ranked", "caught"], steps: `${steps}:failed` };
      const recorded = await run("--record");
      expect(recorded).toMatchObject({ ...live, ran: ["get_order", "refund", "revert"] });
      expect(stepsOf(recorded.attempt, "tool")).toMatchObject([
        { callId: expect.any(String), result: { id: "7" } },
        { args: { id: "7" }, result: "paid" },
      ]);
      expect(await run("--replay")).toMatchObject({ ...live, ran: [] });

      const shadowed = await run("--shadow");
      expect(shadowed).toMatchObject({ output: [{ id: "7" }, "stub 7", "Ranked"], steps, ran: ["get_order"] });
      expect(shadowed.attempt.trace.steps.filter((step) => step.stubbed)).toMatchObject([
        { result: "stub 7" },
        { result: DEFAULT_STUB },
      ]);
    });
  });
}

describe.skipIf(lacksPython)("Python's traced", () => {
  test("returns the function itself outside a run, from a lone copy of its file", () => {
    const program = `import sys; sys.path.insert(0, sys.argv[1])
from stillpass import traced
def f(): pass
print([one is f for one in (traced(f), traced()(f), traced("g", f), traced(name="g", kind="step")(f))])`;
    const printed = execFileSync("python3", ["-IB", "-c", program, join(repository, "dist/python/lib")]);
    expect(printed.toString()).toBe("[True, True, True, True]\n");
  });

  overlapping("keeps what frameworks read of a function, and replays values and errors with their types", async () => {
    const shop = project({
      "a.eval.yaml":
        "{ agent: { module: agent.py, export: answer }, repeats: 1, cases: [{ input: all }, { input: lost }] }",
      "agent.py": `
import asyncio, collections, dataclasses, datetime, decimal, enum, inspect, uuid
from stillpass import traced

class Colour(enum.Enum): RED = 1
Point = collections.namedtuple("Point", "x y")
@dataclasses.dataclass(frozen=True)
class Order:
    total: float
    colour: Colour
class Refused(Exception):
    def __init__(self, status):
        super().__init__(f"refused with {status}")
        self.status = status
class RunContext: pass

VALUES = [20.0, 0.1, float("inf"), 2**70, None, (1, {2}), {"b": 1, "2": 2, "1": 3}, {(1, 2): "$"}, {"$": 1}, b"\\x89PNG",
    datetime.datetime(2020, 1, 2, 3), datetime.timedelta(days=1), decimal.Decimal("1.10"), Point(1, 2), Order(3.0, Colour.RED)]
ERRORS = [Refused(402), KeyError("id"), FileNotFoundError(2, "No such file", "a.txt")]

class Shop:
    @traced
    def give(self, context: RunContext, index: int = 0):
        """Gives a value."""
        open("log", "a").write("ran\\n")
        if index < 0: raise ERRORS[index]
        return VALUES[index]

@traced
async def slow(): await asyncio.sleep(60)

@traced
def connect(): return RunContext()

async def answer(text):
    if text == "lost": return bool(connect())
    seen = [str(inspect.signature(Shop.give)), Shop.give.__doc__, "return VALUES" in inspect.getsource(Shop.give), inspect.iscoroutinefunction(slow)]
    for index in range(-len(ERRORS), len(VALUES)):
        try: seen.append(repr(Shop().give(uuid.uuid4(), index)))
        except (Refused, KeyError, FileNotFoundError) as error: seen.append([type(error).__name__, str(error), vars(error)])
    try: await asyncio.wait_for(slow(), 0.01)
    except asyncio.TimeoutError: seen.append("timed out")
    return seen
`,
    });
    const [live] = (await shop.run(["--record"])).attempts;
    expect(live.output.slice(0, 8)).toEqual([
      "(self, context: agent.RunContext, index: int = 0)",
      "Gives a value.",
      true,
      true,
      ["Refused", "refused with 402", { status: 402 }],
      ["KeyError", "'id'", {}],
      ["FileNotFoundError", "[Errno 2] No such file: 'a.txt'", {}],
      "20.0",
    ]);
    expect(live.trace.steps[3]).toMatchObject({ name: "give", args: { index: 0 }, result: 20 });
    shop.write({ log: "" });
    const [replayed, lost] = (await shop.run(["--replay"])).attempts;
    expect([replayed.output, linesOf(shop, "log")]).toEqual([live.output, []]);
    expect(lost.reason).toMatch(/returned an object of type RunContext\..*replay=False/);
  });
});
