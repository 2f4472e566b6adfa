import { join } from "node:path";
import type { Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import type { CaseResult, RunHead } from "../../src/artifact/format.js";
import { writeHtml } from "../../src/report/html/file/write.js";
import { hasChromium, PHONE, sees, seriousFindings, sidewaysScroll, visit } from "../support/browser.js";
import { project } from "../support/project.js";
import { attempt, brokenShop, called, GATE, said, storeRun, testCase, urlOf } from "./support.js";

let gateHtml: Promise<string> | undefined;

/** The gate runs once for all tests. */
async function gateReport() {
  gateHtml ??= brokenShop().then(async (shop) => {
    await shop.run([...GATE, "--html", "r.html"]);
    return shop.read("r.html");
  });
  return urlOf(project({ "r.html": await gateHtml }).dir, "r.html");
}

function reportOf(cases: CaseResult[], head?: Partial<RunHead>) {
  const { dir } = project({});
  writeHtml(join(dir, "r.html"), storeRun(join(dir, "run.json"), cases, head));
  return urlOf(dir, "r.html");
}

const listed = (page: Page) => page.locator(".case-list .name").filter({ visible: true }).allInnerTexts();
const unfold = (page: Page) =>
  page.evaluate("for (const fold of document.querySelectorAll('details')) fold.open = true");

/** Every kind of step and check, with `text` wherever a user, a tool or a model has a say. */
function everything(text: string) {
  const delegation = called(text, { [text]: text }, { delegation: "agent", skill: text, result: { [text]: [text] } });
  const messages = ["system", "user", "assistant", "tool"].map((role) => ({ role, text: `${role} ${text}` }));
  const steps = (result: string) => [
    said("", { error: text, injected: "rate-limited", inputTokens: null, usd: null, messages }),
    said(text, { model: text + result, reasoning: text, finish: "length" }),
    delegation,
    said(text, { parent: delegation.id, messages: [{ role: "user", text }] }),
    called("lookup", { id: text + result }, { parent: delegation.id, status: "failed", error: text }),
    called(text, text, { kind: "retrieval", turn: 2 }),
    said(text, { turn: 2, inputTokens: null, outputTokens: null, usd: null }),
  ];
  const judge = { model: text, hash: "h", missed: [text], usd: null };
  const failed = attempt("failed", steps("b"), {
    ...{ id: text, output: text, usd: null, retried: [text], variants: [{ input: text, output: text, trace: null }] },
    turns: [1, 2].map((turn) => ({ input: `turn ${turn} ${text}`, output: text })),
    checks: [
      { name: text, status: "failed", reason: text, metrics: { [text]: text, score: 0.25 }, judge },
      { name: "later", status: "skipped", skippedBy: text },
    ],
  });
  const thrown = attempt("error", null, { reason: text, stack: text, checks: [], output: undefined, usd: null });
  const definition = { input: undefined, turns: [text, text], tags: [text], reference: text, expect: { [text]: text } };
  return [testCase(text, [attempt("passed", steps("a"), { usd: null }), failed, thrown], definition)];
}

const VIEWS = ["overview", "case-1", "case-1-attempt-2", "case-1-attempt-3"];

describe.skipIf(!hasChromium)("the HTML report in Chromium", () => {
  test.for([true, false])("leads from the verdict to the cause and filters (script: %s)", async (javaScriptEnabled) => {
    const url = await gateReport();
    const { page, requests, errors } = await visit(url, { javaScriptEnabled });
    await sees(page, "#verdict h2", "Regressed");
    expect(await page.locator("#verdict svg").getAttribute("aria-label")).toContain("changed by -50 points");
    await sees(page, "#differences del", "Escalate dear orders.");
    await sees(page, "#unstable", "The passing attempt calls escalate; the failing one calls refund.");
    expect(await page.locator("#failures li").allInnerTexts()).toEqual([
      expect.stringMatching(/Forbidden tool refund was called.*7 attempts\s+in 3 cases/s),
    ]);

    await page.getByRole("link", { name: "The baseline calls escalate" }).first().click();
    await sees(page, ".case h2", "chair");
    await sees(page, ".fork .passed", "escalate");
    await sees(page, ".fork .failed", "refund");
    await page.getByRole("link", { name: "Attempt 2", exact: true }).click();
    await sees(page, ".checks", 'forbidden tool refund was called with {"order":"chair"}');
    await sees(page, ".talk", "Refunded chair");
    expect(await page.locator(".panel, #overview").filter({ visible: true }).count()).toBe(1);
    await page.getByRole("link", { name: "Overview" }).click();
    await sees(page, "#verdict h2", "Regressed");

    expect(await listed(page)).toEqual(["chair", "lamp", "moody", "cheap"]);
    await page.getByRole("radio", { name: "unstable" }).check();
    expect(await listed(page)).toEqual(["moody"]);
    await page.getByRole("link", { name: "Attempt 2 failed" }).last().click();
    await sees(page, ".talk", "Refunded moody");
    expect({ requests, errors }).toEqual({ requests: [url], errors: [] });
  });

  test("is read and searched by keyboard", async () => {
    const { page } = await visit(await gateReport());
    const press = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await press("Tab", "Tab", "Enter", "Tab", "Tab", "ArrowRight");
    expect(await listed(page)).toEqual(["chair", "lamp"]);
    await press("j", "j", "l");
    await sees(page, ".case h2", "lamp");
    await sees(page, ".tabs [aria-current]", "Attempt 1");
    await press("e");
    await sees(page, ".system .prose", "Please the customer.");

    await page.getByRole("radio", { name: "all" }).check();
    await press("/");
    await page.keyboard.type("refunded MOODY");
    expect(await listed(page)).toEqual(["moody"]);
    await press("Enter");
    await sees(page, ".case h2", "moody");
  });

  test("shows turns, delegations, judges and faults, and unknown as unknown", async () => {
    const url = reportOf(everything("plain"), { replayed: true });
    const { page } = await visit(url);
    await sees(page, "#verdict", "Replayed from cassettes");
    await sees(page, "#cost", "for 3 attempts");
    await page.goto(`${url}#case-1`);
    await sees(page, ".fields", 'id\t"plaina"\t"plainb"');
    await page.goto(`${url}#case-1-attempt-2`);
    await sees(page, ".attempt-head", "cost unknown · 4 model calls · 2 tool calls · tokens unknown");
    for (const text of ["judged by plain", "not met: plain", "score: 0.25", "skipped after plain"])
      await sees(page, ".checks", text);
    for (const text of ["Turn 2", "turn 2 plain", "injected fault: rate-limited", "cut at the token limit"])
      await sees(page, ".talk", text);
    await sees(page, ".nested .failed", "lookup");
    await sees(page, ".panel", "Rewording 1");
    await page.goto(`${url}#case-1-attempt-3`);
    await sees(page, ".panel", "The steps are unknown");
    expect(await page.locator("body").textContent()).not.toMatch(/\$0\.00\b|NaN|undefined|\[object/);
  });

  test("has no serious accessibility finding in either theme", async () => {
    const [gate, rich] = [await gateReport(), reportOf(everything("plain"))];
    const { page } = await visit(gate);
    const views = {
      light: [gate, `${gate}#case-2`, `${rich}#case-1-attempt-3`],
      dark: [`${rich}#overview`, `${rich}#case-1`, `${rich}#case-1-attempt-2`],
    };
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      for (const url of views[colorScheme]) {
        await page.goto(url);
        await unfold(page);
        expect(await seriousFindings(page)).toEqual([]);
      }
    }
  });

  test("keeps markup, control characters and long strings inert and readable, also on a phone", async () => {
    const markup = `</pre></title><!--cases--><script>alert(1)</script>"'><img src=x.png onerror=alert(1)>$&`;
    const text = `${markup}\u001b[2J\u0000\u202egnp.exe\ud800${"W".repeat(20_500)}`;
    const head = { suite: text, description: text, models: [text], environment: text, file: text, scripted: [text] };
    const url = reportOf(everything(text), head);
    const { page, requests, errors } = await visit(url, PHONE);
    for (const view of VIEWS) {
      await page.goto(`${url}#${view}`);
      await sees(page, "main", `${markup}\\u001b[2J\\u0000\\u202egnp.exe`);
      expect(await sidewaysScroll(page)).toBe(0);
      await unfold(page);
      expect(await sidewaysScroll(page)).toBe(0);
    }
    expect(await page.locator("img, script").count()).toBe(1);
    expect(await page.locator("main").textContent()).not.toMatch(/[^\P{Cc}\n]|\u202e|(?<!W)W{20001}/u);
    expect({ requests, errors }).toEqual({ requests: [url], errors: [] });
    await page.setViewportSize({ width: 1280, height: 800 });
    expect(await sidewaysScroll(page)).toBe(0);
  });

  test("fits a phone, with a way from a case back to the list", async () => {
    const { page } = await visit(await gateReport(), PHONE);
    await unfold(page);
    expect(await sidewaysScroll(page)).toBe(0);
    await page.getByRole("link", { name: "lamp", exact: true }).last().click();
    await sees(page, ".fork", "refund");
    expect([await sidewaysScroll(page), await page.evaluate("scrollY")]).toEqual([0, 0]);
    await page.getByRole("link", { name: "Cases" }).click();
    await sees(page, ".case-list", "cheap");
  });
});
