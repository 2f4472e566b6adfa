import { expect, test, vi } from "vitest";
import { labelled } from "../../bench/detectors/simulated.js";
import { DAY_MS } from "../../src/base/clock.js";
import { usageError } from "../../src/base/errors.js";
import { Budget } from "../../src/gateway/budget.js";
import { checkAnchors } from "../../src/routines/anchors/check.js";
import { judgeStatus } from "../../src/routines/anchors/history.js";
import { canaryOf } from "../../src/routines/canary/canary.js";
import { modelChangesSince } from "../../src/routines/canary/changes-since.js";
import { checkCanary } from "../../src/routines/canary/check.js";
import { resetCanary } from "../../src/routines/canary/history.js";
import { canaryState } from "../../src/routines/canary/state.js";
import { listFindings } from "../../src/routines/findings/store.js";
import { claimDetectorRun } from "../../src/routines/schedule/detector-schedule.js";
import { readProgress } from "../../src/routines/schedule/progress.js";
import { onBothEngines } from "../support/stores.js";
import { onClock } from "./support.js";

const canary = canaryOf({ model: "acme/smart", prompts: ["a", "b", "c"], samples: 2 });
const users = [
  { agent: "helper", how: "its model", routines: ["nightly"] },
  { agent: "triage", how: "named in its code", routines: [] },
];
const saying = (text: string, model = "smart-1") => ({
  ask: async () => ({ text, model }),
  spentUsd: () => 0,
  users: async () => users,
});

onBothEngines((open) => {
  test("a change is told once, to each agent, and the next change is seen too", async () => {
    const { project, time, notices } = onClock(await open());
    const outcomes = [];
    const start = time.now;
    for (const text of ["one", "one", "two", "two", "two", "three"]) {
      time.now += DAY_MS;
      outcomes.push((await checkCanary(project, canary, saying(text))).outcome);
    }
    expect(outcomes).toEqual(["reference", "unchanged", "changed", "reference", "unchanged", "changed"]);
    const findings = await listFindings(project.db);
    expect(findings.map(({ agent, cause, sticky, evidence }) => [agent, cause, sticky, evidence.length])).toEqual([
      ["triage", "model", true, 2],
      ["helper", "model", true, 2],
    ]);
    expect((await notices()).map(({ type }) => type).sort()).toEqual([
      "model.changed",
      "model.changed",
      "quality.drift",
      "quality.drift",
    ]);
    expect(await readProgress(project.db, "nightly")).toMatchObject({ asked: "canary" });
    expect(await modelChangesSince(project.db, "helper", start + 4 * DAY_MS)).toMatchObject([
      { model: "acme/smart", at: time.now, finding: findings[1].id },
    ]);
    expect(await modelChangesSince(project.db, "other", 0)).toEqual([]);
  });

  test("two processes that see the same change tell it once", async () => {
    const { project, notices } = onClock(await open());
    await checkCanary(project, canary, saying("one"));
    await Promise.all([1, 2].map(() => checkCanary(project, canary, saying("two"))));
    expect((await notices()).filter(({ type }) => type === "model.changed")).toHaveLength(1);
  });

  test("an outage keeps the reference, and a new reported name is a change by itself", async () => {
    const { project, time, notices } = onClock(await open());
    const down = { ...saying(""), ask: () => Promise.reject(usageError("canary.unanswered", "503")) };
    await checkCanary(project, canary, saying("one"));
    time.now += 2 * DAY_MS;
    expect(await canaryState(project, canary)).toMatchObject({ state: "overdue", needsAttention: true });
    expect(await checkCanary(project, canary, down)).toMatchObject({ outcome: "unanswered" });
    expect(await canaryState(project, canary)).toMatchObject({ state: "unanswered", needsAttention: true });
    for (let more = 0; more < 4; more++) await checkCanary(project, canary, down);
    expect((await notices()).map(({ type }) => type)).toEqual(["canary.failing"]);
    expect(await listFindings(project.db)).toEqual([]);
    expect(await checkCanary(project, canary, saying("one", "smart-2"))).toMatchObject({ outcome: "changed" });
  });

  test("other prompts, or an administrator's reset, take a new reference", async () => {
    const { project } = onClock(await open());
    await checkCanary(project, canary, saying("one"));
    const reworded = { ...canary, prompts: ["a", "b", "d"] };
    expect(await checkCanary(project, reworded, saying("two"))).toMatchObject({ outcome: "reference" });
    await expect(resetCanary({ ...project, roles: ["content"] }, reworded)).rejects.toThrow("needs the role admin");
    await resetCanary(project, reworded);
    expect(await checkCanary(project, reworded, saying("three"))).toMatchObject({ outcome: "reference" });
  });

  test("a turn is taken by one server, once for many misses, and again after a kill", async () => {
    const { project, time } = onClock(await open());
    const work = vi.fn(async () => {});
    const take = (does = work) => claimDetectorRun(project, { name: "x", schedule: { every: "1d" } }, undefined, does);
    await Promise.all([take(), take()]);
    time.now += 5 * DAY_MS;
    await take();
    await take();
    expect(work).toHaveBeenCalledTimes(2);
    time.now += DAY_MS;
    await expect(take(vi.fn(() => Promise.reject(new Error("killed"))))).rejects.toThrow();
    time.now += 3_600_000;
    await take();
    expect(work).toHaveBeenCalledTimes(3);
  });

  test("anchors are judged weekly; a moved judge is the cause until it is mended, and its finding stays", async () => {
    const { project, time } = onClock(await open());
    const order = { suite: "desk", agent: "helper", budget: new Budget(undefined) };
    const check = async (days: number, wrong: number | undefined, anchors = labelled(10)) => {
      time.now += days * DAY_MS;
      const judge = async ({ id, passed }) => (wrong === undefined ? undefined : Number(id) < wrong ? !passed : passed);
      const checks = await checkAnchors(
        project,
        { ...order, reason: "routine" },
        { anchors, judge, spentUsd: () => 0 },
      );
      return checks.map(({ outcome, verdicts }) => `${outcome} ${verdicts}`).join();
    };
    const baseline = time.now;
    const standing = () => judgeStatus(project.db, order, baseline);

    expect(await check(0, 0)).toBe("reference 30");
    expect(await standing()).toEqual([]);
    expect(await check(1, 0)).toBe("");
    expect(await check(6, undefined)).toBe("unanswered 0");
    expect(await standing()).toEqual([]);
    expect(await check(1, 0)).toBe("unchanged 10");
    expect(await standing()).toMatchObject([{ judge: "tone", moved: false, before: 1, now: 1 }]);
    expect(await check(7, 4)).toBe("moved 30");
    expect(await check(7, 4)).toBe("unchanged 10");
    expect(await standing()).toMatchObject([{ moved: true, before: 1, now: 0.6, anchors: 10 }]);
    expect(await judgeStatus(project.db, order, time.now - DAY_MS)).toMatchObject([{ moved: false }]);
    expect(await check(7, 0)).toBe("improved 30");
    expect(await standing()).toMatchObject([{ moved: false }]);
    expect(await listFindings(project.db)).toMatchObject([{ state: "open", cause: "judge", sticky: true }]);

    const relabelled = labelled(12).map((anchor) => ({ ...anchor, passed: true }));
    const sameVerdicts = { anchors: relabelled, judge: async ({ id }) => Number(id) % 2 === 0, spentUsd: () => 0 };
    expect(await checkAnchors(project, { ...order, reason: "routine" }, sameVerdicts)).toMatchObject([
      { outcome: "unchanged", verdicts: 16, agreement: { before: 0.5, now: 0.5 } },
    ]);
  });
});
