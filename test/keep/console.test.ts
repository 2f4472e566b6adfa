import { expect, test } from "vitest";
import { aJob } from "../jobs/support.js";
import { hasChromium, PHONE, sees, seriousFindings, sidewaysScroll, visit } from "../support/browser.js";
import { serve } from "../web/support.js";
import { SUITE, shop } from "./support.js";

const EMAIL = "anna.berg@example.com";
const input = { email: EMAIL, text: `<img src=x onerror=alert(1)> Order 7 of Anna Berg came broken, ${EMAIL}` };

test.skipIf(!hasChromium)("a job is previewed, redacted, confirmed and kept in the browser", async () => {
  const where = await shop({ ".env": "OPENAI_API_KEY=a-key-for-tests" });
  const job = aJob({ agent: "refunds", input, status: "failed", error: "Not JSON", toolCalls: 1 });
  await where.store([job]);
  const ui = await serve(where);
  const { page, requests, errors } = await visit(ui.url(`/jobs/${job.id}/keep`));
  await sees(page, "#case", EMAIL);
  await sees(page, "#cassette", "prompts, tool results and answers");

  await page.getByLabel("/email").check();
  await page.getByLabel("Values to redact").fill("anna berg");
  await page.getByLabel("Everyone with the repository").check();
  await page.getByRole("button", { name: "Keep the case" }).click();
  await sees(page, ".notice", "no longer the one that you previewed");
  await sees(page, "#case", "Order 7 of [redacted-2] came broken, [redacted-1]");
  expect([where.provider.requests, where.read("refunds.eval.yaml")]).toEqual([[], SUITE]);
  expect(await seriousFindings(page)).toEqual([]);

  await page.setViewportSize(PHONE.viewport);
  expect(await sidewaysScroll(page)).toBe(0);
  await page.getByLabel("Reproduce it").selectOption("2");
  await page.getByLabel("Everyone with the repository").check();
  await page.getByRole("button", { name: "Keep the case" }).click();
  await sees(page, ".notice", "regression (failed 2 of 2 attempts)");
  expect([await seriousFindings(page), await sidewaysScroll(page)]).toEqual([[], 0]);
  expect(where.read("refunds.eval.yaml")).toContain("label: regression");
  expect(where.read("refunds.eval.yaml") + requests.join()).not.toMatch(/anna/i);
  expect(errors.filter((trouble) => !trouble.includes("409"))).toEqual([]);
});

test("the form keeps nothing unconfirmed, restricted or in a foreign file, and a private run is not saved as a case", async () => {
  const where = await shop();
  const [open, walled, personal] = [aJob({ input }), aJob({ input, labels: "unreadable" }), aJob({ subject: "u1" })];
  await where.store([open, walled, personal]);
  const ui = await serve(where);
  const send = async ({ id }, fields) =>
    ui.post(`/jobs/${id}/keep`, { ...(await ui.hidden(`/jobs/${id}/keep`)), keep: "yes", repeats: "0", ...fields });

  expect(await send(open, {})).toMatchObject({ status: 409, text: expect.stringContaining("Tick the box") });
  expect((await send(open, { confirm: "on", suite: "agent.js" })).status).toBe(400);
  expect(await send(open, { confirm: "on", expect: "contain: x" })).toMatchObject({
    status: 409,
    text: expect.stringContaining("Expect:1"),
  });
  const refused = await send(walled, { confirm: "on" });
  expect([refused.status, refused.text.includes(EMAIL)]).toEqual([422, false]);
  expect((await ui.get("/jobs/0000/keep")).status).toBe(404);

  // A double click, whose first form is answered before the second arrives.
  const path = `/jobs/${personal.id}/keep`;
  const form = { ...(await ui.hidden(path)), keep: "yes", repeats: "0", confirm: "on" };
  expect([(await ui.post(path, form)).status, (await ui.post(path, form)).status]).toEqual([200, 200]);
  const { artifact, attempts } = await where.run(["refunds:private"]);
  const saved = await ui.post(`/runs/${artifact.id}/cases/1/attempts/1/save`, {
    id: attempts[0].id,
    hash: "any",
    name: "copy",
  });
  expect(saved).toMatchObject({ status: 409, text: expect.stringContaining("about data subjects") });
  expect(where.read("refunds.eval.yaml")).toBe(SUITE);
});
