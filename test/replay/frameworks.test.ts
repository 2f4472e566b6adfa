import { execFileSync } from "node:child_process";
import { cpSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { AGENT_KINDS, agentPath, hasFrameworks, moduleAgent, refundProject } from "../frameworks/support.js";
import { outline } from "../trace/support.js";
import { elsewhere, expectPassed, THEN } from "./support.js";

const more = (file: string, ...names: string[]) =>
  names.map((name) => ({ kind: `${file}: ${name}`, agent: moduleAgent(file, name), installed: hasFrameworks }));

for (const { kind, agent, installed } of [
  ...AGENT_KINDS,
  ...more("ai-sdk.js", "responsesStreamed", "chatStreamed", "claudeStreamed", "geminiStreamed"),
  ...more("claude-agent-sdk.js", "withSubagent", "withBackgroundSubagent", "withSkill"),
]) {
  test.skipIf(!installed)(`${kind} replays on another machine (needs its packages in test/frameworks)`, async () => {
    // The agent moves with the project, as a user's does.
    const recorder = await refundProject(JSON.parse(JSON.stringify(agent).replace(agentPath(""), "./agents")));
    cpSync(agentPath(""), join(recorder.dir, "agents"), { recursive: true });
    symlinkSync(agentPath("../node_modules"), join(recorder.dir, "node_modules"));
    // The Claude Agent SDK tells its model the checkout's status, which the cassettes themselves change.
    execFileSync("git", ["init", "-q"], { cwd: recorder.dir, env: { PATH: process.env.PATH } });
    const recorded = await recorder.run(["--record"], THEN);
    await recorder.provider.close();
    expectPassed(recorded.attempts, 1);
    const stored = recorder.everythingIn("cassettes");
    for (const local of [dirname(recorder.dir), dirname(recorder.dir).replace(/\W/g, "-"), "sk-stillpass"])
      expect(stored).not.toContain(local);

    const quiet = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" };
    const { attempts } = await elsewhere(recorder, quiet).run(["--replay"]);
    expectPassed(attempts, 1);
    expect(outline(attempts[0].trace)).toBe(outline(recorded.attempts[0].trace));
  });
}
