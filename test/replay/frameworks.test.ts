import { execFileSync } from "node:child_process";
import { cpSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { AGENT_KINDS, agentPath, hasFrameworks, moduleAgent, refundProject } from "../frameworks/support.js";
import { outline } from "../trace/support.js";
import { elsewhere, expectPassed, THEN } from "./support.js";

const more = (file: string, ...names: string[]) =>
  names.map((name) => ({ kind: `${file}: ${name}`, agent: moduleAgent(file, name), installed: hasFrameworks }));

/** The same agents, asking for streams. */
const STREAMING: Record<string, [file: string, plain: string, streamed: string]> = {
  "OpenAI Agents": [
    "openai-agents.js",
    "(await run(refunds, input)).finalOutput",
    "run(refunds, input, { stream: true }).then(async (result) => (await result.completed, result.finalOutput))",
  ],
  // The model's own `streaming: true` would download a tokenizer.
  LangGraph: [
    "langgraph.js",
    "content: input }] })",
    "content: input }] }, { callbacks: [{ lc_prefer_streaming: true }] })",
  ],
  "Pydantic AI": ["pydantic_once.py", "run_sync(", "run_sync(event_stream_handler=drain, user_prompt="],
};
const DRAIN = "async def drain(_, events):\n    async for _ in events: pass\n";

const agents: { kind: string; agent: object; installed: boolean; edit?: string[] }[] = [
  ...AGENT_KINDS,
  ...AGENT_KINDS.filter(({ kind }) => STREAMING[kind]).map((one) => ({
    ...one,
    kind: `${one.kind}, streamed,`,
    edit: STREAMING[one.kind],
  })),
  ...more("ai-sdk.js", "responsesStreamed", "chatStreamed", "claudeStreamed", "geminiStreamed"),
  ...more("claude-agent-sdk.js", "withSubagent", "withBackgroundSubagent", "withSkill"),
];

for (const { kind, agent, installed, edit } of agents) {
  test.skipIf(!installed)(`${kind} replays on another machine (needs its packages in test/frameworks)`, async () => {
    // The agent moves with the project, as a user's does.
    const recorder = await refundProject(JSON.parse(JSON.stringify(agent).replace(agentPath(""), "./agents")));
    cpSync(agentPath(""), join(recorder.dir, "agents"), { recursive: true });
    if (edit) {
      const [file, plain, streamed] = edit;
      const source = recorder.read(`agents/${file}`).replace(plain, streamed);
      recorder.write({ [`agents/${file}`]: (file.endsWith(".py") ? DRAIN : "") + source });
    }
    symlinkSync(agentPath("../node_modules"), join(recorder.dir, "node_modules"));
    // The Claude Agent SDK tells its model the checkout's status, which the cassettes themselves change.
    execFileSync("git", ["init", "-q"], { cwd: recorder.dir, env: { PATH: process.env.PATH } });
    const recorded = await recorder.run(["--record"], THEN);
    await recorder.provider.close();
    expectPassed(recorded.attempts, 1);
    if (edit) expect(recorder.provider.requests[0].stream).toBe(true);
    const stored = recorder.everythingIn("cassettes");
    for (const local of [dirname(recorder.dir), dirname(recorder.dir).replace(/\W/g, "-"), "sk-stillpass"])
      expect(stored).not.toContain(local);

    const quiet = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" };
    const { attempts } = await elsewhere(recorder, quiet).run(["--replay"]);
    expectPassed(attempts, 1);
    expect(outline(attempts[0].trace)).toBe(outline(recorded.attempts[0].trace));
  });
}
