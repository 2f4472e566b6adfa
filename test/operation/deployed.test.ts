/** The server as the manual deploys it: its history in PostgreSQL, and nginx with TLS in front. */
import { once } from "node:events";
import { request } from "node:https";
import { expect, test } from "vitest";
import { pauseRoutine } from "../../src/routines/definitions/registry.js";
import { stopAgent } from "../../src/routines/schedule/kill-switch.js";
import { audit } from "../../src/store/audit.js";
import { withProject } from "../../src/store/project.js";
import { createToken } from "../../src/store/tokens.js";
import { shop } from "../routines/support.js";
import { hasChromium, PHONE, sees, seriousFindings, sidewaysScroll, visit } from "../support/browser.js";
import { lacksNginx, startTlsProxy } from "../support/nginx.js";
import { lacksPostgres } from "../support/postgres.js";
import { newDatabase } from "../support/stores.js";
import { serve } from "./support.js";

const REASON = "Ms Okapi asked for it";

const job = (id: string, input: string, subject?: string) => ({
  ...{ kind: "stillpass.job", version: 1, id: id.repeat(16), names: { agent: "refunds", subject }, labels: {} },
  ...{ status: "completed", input, output: "Refunded.", context: {}, startedAt: Date.now(), seconds: 1, trace: null },
});

/** A routine finds a regression on the night that a failing case is added. */
async function regressedShop() {
  const where = await shop({}, { database: await newDatabase() });
  await where.cli("routine", "run", "nightly");
  const kept = '.concat({ name: "kept", input: "99", expect: { contains: "never" } })';
  where.write({ "refunds.eval.js": where.read("refunds.eval.js").replace("} }))", `} }))${kept}`) });
  where.provider.broken = 8;
  await where.cli("routine", "run", "nightly");
  const tokens = await withProject(where.dir, async (opened) => {
    const made = {};
    for (const role of ["admin", "content", "candidates", "outcomes", "traces"])
      made[role] = await createToken(opened, `the ${role}`, [role]);
    return made as Record<string, string>;
  });
  return { where, tokens };
}

/** The links and forms that a viewer is shown, starting from the front page, which answer with 403. */
async function refusedOffers(send: Awaited<ReturnType<typeof serve>>["send"], token: string) {
  const shapeOf = (path: string) => path.replace(/=[^&]*/g, "").replace(/\/\d+\b/g, "/1");
  const [paths, seen, refused, texts] = [["/"], new Set(["/"]), [], []];
  for (const path of paths) {
    const isForm = path.startsWith("POST ");
    const { status, text, headers } = await send(path.replace("POST ", ""), { token, body: isForm ? "" : undefined });
    if (status === 403) refused.push(path);
    texts.push(text);
    const offers = Array.from(text.matchAll(/(method="post" action|href)="(\/[^"#]*)/g), ([, kind, to]) =>
      kind === "href" ? to.replaceAll("&amp;", "&") : `POST ${to}`,
    );
    for (const offer of [...offers, ...(status === 302 ? [headers.location as string] : [])])
      if (!seen.has(shapeOf(offer)) && seen.add(shapeOf(offer))) paths.push(offer);
  }
  return { refused, text: texts.join(), paths };
}

test.skipIf(!hasChromium || lacksNginx || lacksPostgres)(
  "behind a TLS proxy and on PostgreSQL, people sign in, read jobs, and follow and resolve findings",
  async () => {
    const { where, tokens } = await regressedShop();
    const server = await serve(where);
    const { origin, certificate } = await startTlsProxy(server.origin);

    // Over the megabyte that nginx allows by default.
    const jobs = JSON.stringify([job("a", "Where is my mug?"), job("b", "Refund me", "ann")]) + " ".repeat(2e6);
    const headers = { authorization: `Bearer ${tokens.traces}`, "content-type": "application/json" };
    const sent = request(`${origin}/v1/jobs`, { method: "POST", headers, ca: certificate, family: 4 }).end(jobs);
    expect((await once(sent, "response"))[0].resume().statusCode).toBeLessThan(300);

    const { page, requests } = await visit(`${origin}/jobs`, { ignoreHTTPSErrors: true });
    const signIn = async (token: string) => {
      await page.getByLabel("Your token").fill(token);
      await page.getByRole("button", { name: "Sign in" }).click();
    };
    await signIn(tokens.admin);
    const dayOf = (days: number) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
    await page.getByRole("searchbox").fill("MUG refunded");
    for (const [from, expected] of [
      [dayOf(1), []],
      [dayOf(-1), ["Where is my mug?"]],
    ] as const) {
      await page.getByLabel("From").fill(from);
      await page.getByRole("button", { name: "Search" }).click();
      await page.waitForURL(new RegExp(`from=${from}`));
      expect(await page.locator("tbody th a").allInnerTexts()).toEqual(expected);
    }
    expect((await server.send("/jobs?q=mug", { token: tokens.outcomes })).status).toBe(403);
    await page.getByRole("link", { name: "Where is my mug?" }).click();
    await sees(page, ".talk", "Refunded.");
    expect(await page.context().cookies()).toMatchObject([{ secure: true, httpOnly: true, domain: "localhost" }]);

    await page.getByRole("link", { name: "Stillpass" }).click();
    await sees(page, "#open-findings", "2 open findings");
    expect(await seriousFindings(page)).toEqual([]);
    await page.locator("#open-findings tr", { hasText: "Regression" }).getByRole("link").click();
    // The runs had 100% and 31%.
    await sees(page, ".finding", "pass rate 92.3% → 30.8%, counting 1 case that joined the baseline later");
    await sees(page, "#readings", "The baseline is no single run");
    const finding = page.url();
    const backToFinding = async () => {
      await page.getByRole("link", { name: "Regression: finding" }).click();
      await page.waitForURL(finding);
    };
    await page.locator("#failing").getByRole("link", { name: "order 3" }).click();
    await sees(page, ".case-head h2", "order 3");
    await backToFinding();
    await page.locator("#evidence").getByRole("link").first().click();
    await sees(page, "#verdict h2", "Regressed");
    await backToFinding();

    for (const role of ["outcomes", "candidates", "content"]) {
      const { refused, paths } = await refusedOffers(server.send, tokens[role]);
      expect([role, refused, paths.length > 15]).toEqual([role, [], true]);
    }

    // Somebody else is quicker, and this sign-in ends meanwhile.
    await page.setViewportSize(PHONE.viewport);
    await page.getByLabel("Reason").fill("It is meant");
    const body = String(new URLSearchParams({ reason: REASON }));
    const resolve = () => server.send(`${new URL(finding).pathname}/resolve`, { token: tokens.content, body });
    expect((await Promise.all([resolve(), resolve()])).map(({ status }) => status)).toEqual([303, 303]);
    await page.context().clearCookies();
    await page.getByRole("button", { name: "Accept" }).click();
    await signIn(tokens.admin);
    await sees(page, "[role=alert]", "resolved already");
    await sees(page, "[role=alert]", "It is meant");
    await sees(page, ".notice", REASON);
    const { y, height } = await page.getByRole("alert").boundingBox();
    const inView = y >= 0 && y + height <= PHONE.viewport.height;
    expect([inView, await page.locator(".notice.good").count(), await sidewaysScroll(page)]).toEqual([true, 0, 0]);
    await page.getByRole("button", { name: "Sign out" }).click();
    await sees(page, "h1", "Sign in");
    expect(requests.filter((url) => !url.startsWith(origin))).toEqual([]);

    const logs = await withProject(where.dir, async (opened) => {
      const admin = { ...opened, roles: ["admin" as const] };
      await stopAgent(admin, "refunds", REASON);
      await pauseRoutine(admin, "nightly", REASON);
      const rows = await Promise.all(
        ["audit", "notices"].map((one) => opened.db.selectFrom(one).selectAll().execute()),
      );
      // As 0.1.0 wrote it.
      await audit(opened.db, {
        at: Date.now(),
        actor: "a",
        action: "finding.resolved",
        target: "",
        detail: { reason: REASON },
      });
      return JSON.stringify(rows);
    });
    expect((await where.cli("evidence", "proof")).code).toBe(0);
    const outcomes = await refusedOffers(server.send, tokens.outcomes);
    const resolved = await server.send(new URL(finding).pathname, { token: tokens.outcomes });
    const places = [logs, where.everythingIn("proof"), outcomes.text + resolved.text];
    expect(places.map((text) => [/resolved by|finding\.resolved/i.test(text), text.includes(REASON)])).toEqual(
      places.map(() => [true, false]),
    );
    expect((await where.list("findings", finding.split("/").at(-1))).resolution.reason).toBe(REASON);
  },
);
