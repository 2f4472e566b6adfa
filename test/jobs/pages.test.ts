import { expect, test } from "vitest";
import { withProject } from "../../src/store/project.js";
import { newToken, serve as serveTeam } from "../operation/support.js";
import { hasChromium, PHONE, sees, seriousFindings, sidewaysScroll, visit } from "../support/browser.js";
import { project } from "../support/project.js";
import { serve } from "../web/support.js";
import { aJob, importInto, refundSpans, request, storeJobs } from "./support.js";

const HOSTILE = "<img src=x onerror=alert(1)>";

async function busyProject() {
  const traces = [7, 8].map((order) =>
    request(refundSpans(order, { "user.id": "ann", "session.id": "s1", "tenant.id": "acme" })),
  );
  const app = project({ "traces.json": JSON.stringify(traces) });
  await importInto(app, "traces.json");
  const failed = aJob({
    status: "failed",
    input: HOSTILE,
    error: HOSTILE,
    agent: HOSTILE,
    labels: "unreadable",
    rating: "negative",
    feedback: { comment: HOSTILE },
    trace: null,
  });
  await withProject(app.dir, (opened) => storeJobs(opened, [...Array.from({ length: 55 }, () => aJob()), failed]));
  return app;
}

test.skipIf(!hasChromium)("jobs are filtered, paged and read in a browser", async () => {
  const ui = await serve(await busyProject());
  const { page, errors } = await visit(ui.url("/jobs"));
  const isSound = async (name: string) => {
    expect([await seriousFindings(page), await sidewaysScroll(page)], name).toEqual([[], 0]);
  };
  await sees(page, ".pager", "50 of 58 jobs");
  await isSound("list");
  await page.getByText("Older →").click();
  await sees(page, ".pager", "8 of 58 jobs");
  await page.getByLabel("Verdict").selectOption("failed");
  await sees(page, "main", "No job");
  await page.goto(ui.url("/jobs"));
  await page.getByLabel("Feedback").selectOption("negative");
  await page.waitForURL(/feedback=negative/);
  expect(await page.locator("tbody tr").count()).toBe(1);
  await page.getByLabel("Status").selectOption("failed");
  await page.waitForURL(/status=failed/);
  await page.getByRole("link", { name: HOSTILE }).click();
  await sees(page, "aside", "a case is open to all who can read the project");
  await sees(page, ".notice.bad", HOSTILE);
  await sees(page, "aside", `negative: ${HOSTILE}`);

  await page.goto(ui.url(`/jobs?q=${"7".padStart(32, "0")}`));
  await page.getByRole("link", { name: "Refund order 7" }).click();
  await sees(page, ".talk", "Refunded.");
  await sees(page, "#thread", "Refund order 8");
  expect(await page.getByText("Keep as a case").getAttribute("href")).toMatch(/^\/jobs\/\w{16}\/keep\?/);
  await isSound("job");
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize(PHONE.viewport);
  await isSound("job-phone");
  await page.getByRole("link", { name: "ann", exact: true }).click();
  await sees(page, ".chips", "subject: ann");
  expect(await page.locator("tbody tr").count()).toBe(2);
  await isSound("list-phone");
  expect(errors).toEqual([]);
});

test("who may see outcomes only sees no input and no data subject", async () => {
  const app = await busyProject();
  const headers = { authorization: `Bearer ${await newToken(app, "manager", "outcomes")}` };
  const { origin } = await serveTeam(app);
  const list = await (await fetch(`${origin}/jobs?subject=ann`, { headers })).text();
  expect(list).toContain("50 of 58 jobs");
  expect(list).not.toMatch(/Refund order|question \d|\bann\b/);
  const id = /<th scope="row">(\w{16})/.exec(list)[1];
  expect((await fetch(`${origin}/jobs/${id}`, { headers })).status).toBe(403);
});
