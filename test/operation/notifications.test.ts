import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { deliverDue } from "../../src/routines/notify/deliver.js";
import { notify } from "../../src/routines/notify/outbox.js";
import { freePort } from "../support/http.js";
import { project as folder } from "../support/project.js";
import { newAddress, onBothEngines, testStore } from "../support/stores.js";

const secret = `whsec_${Buffer.alloc(32, 7).toString("base64")}`;
const at = Date.UTC(2030, 0, 1);
const notice = { type: "eval.regression", at, agent: "support", finding: "f1", summary: "3 cases now fail" };

async function receiver(answer = (_nth: number) => [200, {}]) {
  const got = [];
  const server = createServer(async (request, response) => {
    got.push({ headers: request.headers, path: request.url, body: await text(request) });
    response.writeHead(...answer(got.length)).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, got };
}

function projectOn(store, notifications, dotEnv = "") {
  const clock = { time: at, now: () => clock.time };
  return { ...store, root: folder({ ".env": dotEnv }).dir, config: { notifications }, clock };
}

const states = ({ db }) => db.selectFrom("deliveries").selectAll().orderBy("destination").execute();

onBothEngines((open) => {
  test("a webhook is signed, retried under one id after the wait it asks for, and then left alone", async () => {
    const hook = await receiver((nth) => (nth === 1 ? [503, { "retry-after": "120" }] : [204, {}]));
    const project = projectOn(await open(), { ops: { webhook: `${hook.url}/in?a=1`, secret } });
    await notify(project.db, notice);
    expect(await deliverDue(project)).toMatchObject([{ message: "Not sent to ops: it answered HTTP 503" }]);
    project.clock.time += 119_000;
    await deliverDue(project);
    expect(hook.got).toHaveLength(1);
    project.clock.time += 1000;
    expect(await deliverDue(project)).toEqual([]);
    project.clock.time += 1e9;
    await deliverDue(project);

    expect(hook.got.map(({ path }) => path)).toEqual(["/in?a=1", "/in?a=1"]);
    expect(hook.got[0].headers["webhook-id"]).toBe(hook.got[1].headers["webhook-id"]);
    expect(new Webhook(secret).verify(hook.got[1].body, hook.got[1].headers)).toEqual({
      type: "eval.regression",
      timestamp: "2030-01-01T00:00:00.000Z",
      data: { agent: "support", finding: "f1", summary: "3 cases now fail" },
    });
  });

  test("senders side by side send each notice once, to those who want it", async () => {
    const hook = await receiver();
    const project = projectOn(await open(), {
      all: { slack: `${hook.url}/all` },
      drift: { slack: `${hook.url}/drift`, events: ["quality.drift"] },
      billing: { slack: `${hook.url}/billing`, agents: ["billing"] },
    });
    await notify(project.db, notice);
    await notify(project.db, { ...notice, type: "quality.drift", agent: "billing" });
    await Promise.all([1, 2, 3].map(() => deliverDue(project)));
    expect(hook.got.map(({ path }) => path).sort()).toEqual(["/all", "/all", "/billing", "/drift"]);
  });
});

const embedded = async (notifications, dotEnv?) =>
  projectOn(await testStore(await newAddress("sqlite")), notifications, dotEnv);

test("it gives up after ten tries, or at once on 410, and stores no secret", async () => {
  const [gone, moved] = [await receiver(() => [410, {}]), await receiver(() => [302, { location: "/elsewhere" }])];
  const project = await embedded(
    {
      down: { slack: "$" + "{HOOK}" },
      gone: { webhook: gone.url, secret },
      moved: { slack: moved.url },
      weak: { webhook: gone.url, secret: "hunter2" },
    },
    `HOOK=http://127.0.0.1:${await freePort()}/T0/very-secret`,
  );
  await notify(project.db, notice);
  for (let day = 0; day < 12; day++, project.clock.time += 86_400_000) await deliverDue(project);
  const rows = await states(project);
  expect(rows.map(({ state, tries }) => `${state} ${tries}`)).toEqual([
    "failed 10",
    "failed 1",
    "failed 10",
    "failed 10",
  ]);
  expect(rows[3].error).toContain("whsec_");
  expect(JSON.stringify(rows)).not.toMatch(/very-secret|hunter2/);
  expect(new Set(moved.got.map(({ path }) => path))).toEqual(new Set(["/"]));
});

test("a notice whose sender was killed is sent once its hold has run out", async () => {
  const hook = await receiver();
  const project = await embedded({ team: { slack: hook.url } });
  await notify(project.db, notice);
  // It dies before it can note the answer.
  await expect(
    deliverDue({ ...project, db: { selectFrom: (table) => project.db.selectFrom(table) } }),
  ).rejects.toThrow();
  await deliverDue(project);
  expect(hook.got).toHaveLength(1);
  project.clock.time += 17_000;
  await deliverDue(project);
  expect(hook.got).toHaveLength(2);
});

test("a name cannot mention a Slack channel", async () => {
  const hook = await receiver();
  const project = await embedded({ team: { slack: hook.url } });
  await notify(project.db, { ...notice, summary: "<!channel> & <https://x.invalid|here>" });
  await deliverDue(project);
  expect(JSON.parse(hook.got[0].body)).toMatchObject({
    mrkdwn: false,
    text: "[Stillpass] Regression: support\n&lt;!channel&gt; &amp; &lt;https://x.invalid|here&gt;\nTo read it: stillpass findings f1",
  });
});

test("mail waits for its server, logs in, and keeps a name out of its headers", async () => {
  const port = await freePort();
  const project = await embedded({
    team: {
      email: ["a@example.com", "b@example.com"],
      from: "bot@example.com",
      smtp: `smtp://bot:p%40ss@127.0.0.1:${port}`,
    },
  });
  await notify(project.db, { ...notice, agent: "support\r\nBcc: c@example.com" });
  expect(await deliverDue(project)).toMatchObject([{ message: expect.stringContaining("ECONNREFUSED") }]);

  const mails = [];
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    onAuth: ({ username, password }, _session, done) =>
      password === "p@ss" ? done(null, { user: username }) : done(new Error("wrong")),
    onData: async (stream, { envelope }, done) => {
      mails.push({ to: envelope.rcptTo.map(({ address }) => address), raw: await text(stream) });
      done();
    },
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  project.clock.time += 5000;
  expect(await deliverDue(project)).toEqual([]);
  expect(mails).toHaveLength(1);
  expect(mails[0].to).toEqual(["a@example.com", "b@example.com"]);
  expect(mails[0].raw).toMatch(/^Subject: \[Stillpass\] Regression: support Bcc: c@example.com\r$/m);
  expect(mails[0].raw).toContain("\r\n\r\n3 cases now fail\r\n");
});
