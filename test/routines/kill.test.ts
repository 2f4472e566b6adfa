import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json as readJson } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { seeded } from "../../src/stats/math/random.js";
import { withProject } from "../../src/store/project.js";
import { newDatabase } from "../support/stores.js";
import { CALL_USD, shop } from "./support.js";

const { KILL_SEED = "kill", KILL_ON_POSTGRES } = process.env;
const DAILY_CALLS = 200;
const IN_FLIGHT = 2;
const BREAKS_AT_CALL = 75;

test("serve killed at random points loses no run, finding or notification, and keeps the day's budget", async () => {
  const random = seeded(KILL_SEED);
  let server: ReturnType<typeof app.start>;
  let killAtCall = 0;
  const kill = () => server.child.kill("SIGKILL");

  // The first notice is never acknowledged: its sender dies while it waits for the answer.
  const received = new Map<string, string>();
  let requests = 0;
  const hook = createServer(async (request, response) => {
    const body = await readJson(request).catch(() => undefined);
    if (requests++ === 0) return void kill();
    if (body) received.set(String(request.headers["webhook-id"]), (body as { type: string }).type);
    response.end();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void hook.close().closeAllConnections());
  await once(hook, "listening");
  const webhook = `http://127.0.0.1:${(hook.address() as AddressInfo).port}`;

  const callsByDay = new Map<number, number>();
  const app = await shop(
    { schedule: { every: "1s" }, dailyBudget: DAILY_CALLS * CALL_USD },
    {
      notifications: { team: { webhook, secret: `whsec_${Buffer.alloc(24).toString("base64")}` } },
      database: KILL_ON_POSTGRES && (await newDatabase()),
    },
    (index) => {
      const day = new Date().getUTCDate();
      callsByDay.set(day, (callsByDay.get(day) ?? 0) + 1);
      if (index === BREAKS_AT_CALL) app.provider.broken = 9;
      // With the delay, a kill also lands between runs and inside their transactions.
      if (index === killAtCall) setTimeout(server.child.kill.bind(server.child), 120 * random() ** 2, "SIGKILL");
    },
  );

  let kills = 0;
  for (let over = false; !over; ) {
    killAtCall = app.calls.length + Math.floor(32 * random());
    server = app.start(["serve", "--port", "0"]);
    let ended = false;
    server.ended.then(() => {
      ended = true;
      kills++;
    });
    // The dead sender's hold on its notice has run out.
    if (requests > 0) await withProject(app.dir, ({ db }) => db.updateTable("deliveries").set({ at: 0 }).execute());
    for (let seen = -1; !ended && !over; await Promise.race([sleep(500), server.ended])) {
      const isIdle = seen === app.calls.length && received.size >= 2;
      over = isIdle && (await app.list("routine", "list"))[0].state === "waiting";
      seen = app.calls.length;
    }
  }
  expect(kills).toBeGreaterThan(5);

  const runs = await app.list("runs", "--limit", "1000");
  expect(readdirSync(join(app.dir, ".stillpass/runs")).sort()).toEqual(runs.map(({ id }) => id).sort());
  expect(runs.filter(({ status }) => status !== "complete" && status !== "budget")).toEqual([]);
  expect(runs.filter(({ purpose }) => purpose === "baseline")).toMatchObject([{ attempts: 36 }]);
  const attempts = runs.reduce((sum, run) => sum + run.attempts, 0);
  expect(app.calls.length - attempts).toBeLessThanOrEqual(2 * IN_FLIGHT * kills);

  const findings = await app.list("findings", "--state", "all");
  expect(findings.map(({ kind, state }) => `${kind} ${state}`)).toEqual(["drift open", "regression open"]);
  expect([...received.values()].sort()).toEqual(["eval.regression", "quality.drift"]);
  const opened = (await app.list("audit")).filter(({ action }) => action === "finding.opened");
  expect(opened.map(({ target }) => target).sort()).toEqual(findings.map(({ id }) => id).sort());
  expect(Math.max(...callsByDay.values())).toBeLessThanOrEqual(DAILY_CALLS + IN_FLIGHT);
  if (process.env.KILL_SEED) console.log({ kills, runs: runs.length, attempts, calls: app.calls.length });
}, 300_000);
