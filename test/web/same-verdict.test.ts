/** The terminal, `--json`, the report and the console must give one answer, whatever the outcome. */
import { describe, expect, test } from "vitest";
import { repository } from "../compare/repository.js";
import { urlOf } from "../html/support.js";
import { hasChromium, sees, seriousFindings, visit } from "../support/browser.js";
import { ASK, model, project } from "../support/project.js";
import { serve } from "./support.js";

const CALL_USD = 0.01;
const PRICES = { "gpt-4o-mini": { input: CALL_USD * 1000, output: 0 } };
const echo = () => model(({ lastUser }) => ({ text: lastUser, usage: { inputTokens: 1000, outputTokens: 0 } }));

const MANY_COMMANDS = { timeout: 300_000 };

/** The colours that an exit code allows. */
const TONES = { 0: ["good", "warn", ""], 5: ["bad"], 6: ["warn"] };

/** The headline and the tone of a card or a badge. */
async function shown(page, selector: string) {
  const element = page.locator(selector).first();
  const tone = /\b(good|warn|bad)\b/.exec(await element.getAttribute("class"))?.[0] ?? "";
  return [(await element.innerText()).split("\n")[0].toLowerCase(), tone];
}

/** Of eight cases, the first `FAILING` fail. Case 0 of an edited suite wants another word, and gets it unless `PLAIN` is set. */
const desk = (more = "", wanted = "good") => `${ASK}
  const { FAILING = 0, CALLS = 1, THROWS, DOWN, PLAIN } = process.env;
  export default {
    name: "desk", repeats: 4, concurrency: 2, prices: ${JSON.stringify(PRICES)}, regression: { maxLatencyRise: 10 }, ${more}
    setup: () => { if (DOWN) throw new Error("the database is down"); },
    async agent(input) {
      if (THROWS) throw new Error("it is broken");
      for (let call = 1; call < CALLS; call++) await ask("think");
      return ask(Number(input) < FAILING ? "bad" : PLAIN ? "good" : "good and kind");
    },
    cases: Array.from({ length: 8 }, (_, at) => ({ name: "c" + at, input: String(at), expect: { contains: at ? "good" : "${wanted}" } })),
  };`;

describe.skipIf(!hasChromium)("one verdict in the terminal, the JSON, the report and the console", () => {
  test("for runs", MANY_COMMANDS, async () => {
    const where = project({ "desk.eval.js": desk() }, (await echo()).env);
    await where.run(["--report", "out/base.json"]);
    await where.run(["--report", "out/weak.json"], { FAILING: "6" });
    const ui = await serve(where);
    const { page, errors } = await visit(ui.url("/"));
    const [gate, strict] = [["--baseline", "out/base.json"], desk("threshold: 0.9,")];
    const kinds: [headline: string, code: number, error: string, args: string[], variables?: object, suite?: string][] =
      [
        ["75% pass rate", 0, undefined, [], { FAILING: "2" }],
        ["Meets the threshold", 0, undefined, [], {}, strict],
        ["Under the threshold", 5, "run.under-threshold", [], { FAILING: "2" }, strict],
        ["The agent never answered", 5, "run.crashed", ["--repeats", "1"], { THROWS: "1" }],
        ["No answer", 6, "run.unscored", ["--repeats", "1", "--case", "c1"], { DOWN: "1" }],
        ["Stopped before the end", 6, "budget.spent", ["--budget", "0.05"]],
        ["Unchanged", 0, undefined, gate],
        ["Improved", 0, undefined, ["--baseline", "out/weak.json"]],
        ["Regressed", 5, "gate.regressed", gate, { FAILING: "6" }],
        ["Unchanged, but costs more", 5, "gate.cost", gate, { CALLS: "3" }],
        [
          "Unchanged, but under the threshold",
          5,
          "run.under-threshold",
          ["--baseline", "out/weak.json"],
          { FAILING: "6" },
          strict,
        ],
        ["Too few cases", 6, "gate.too-few", [...gate, "--case", "c1"]],
        ["Inconclusive", 6, "budget.spent", [...gate, "--budget", "0.03"]],
        ["Unchanged", 0, undefined, gate, {}, desk("", "kind")],
        ["Regressed", 5, "gate.regressed", [...gate, "--report", "out/edited.json"], { PLAIN: "1" }, desk("", "kind")],
      ];
    const worse = [];
    let last: Awaited<ReturnType<typeof where.run>>;
    for (const [headline, code, error, args, variables, suite = desk()] of kinds) {
      where.write({ "desk.eval.js": suite });
      last = await where.run([...args, "--html", "report.html"], variables);
      const { id, baseline } = last.artifact;
      expect([headline, last.code, last.error?.code]).toEqual([headline, code, error]);
      if (baseline) {
        expect(last.stderr).toContain(`\n${headline}. `);
        expect(headline.toLowerCase()).toContain(baseline.verdict.replace("-", " "));
      }
      if (code === 5) worse.unshift(id);

      await page.goto(urlOf(where.dir, "report.html"));
      const inReport = await shown(page, "#verdict");
      expect([inReport[0], TONES[code].includes(inReport[1])]).toEqual([headline.toLowerCase(), true]);
      await page.goto(ui.url(`/runs/${id}`));
      expect(await shown(page, "#verdict")).toEqual(inReport);
      await page.goto(ui.url(`/?q=${id}`));
      expect(await shown(page, "tbody td .badge")).toEqual(inReport[1] ? inReport : ["complete", ""]);
    }
    await page.goto(ui.url("/?state=worse"));
    expect((await page.locator("tbody th").allInnerTexts()).map((text) => /\d{8}-\S+/.exec(text)[0])).toEqual(worse);

    // The last gate scored its baseline again. Against the baseline as it was, its verdict must still stand.
    const base = JSON.parse(where.read("out/base.json")).id;
    const elsewhere = project(
      Object.fromEntries(["base", "edited"].map((name) => [`out/${name}.json`, where.read(`out/${name}.json`)])),
    );
    const ofFolder = "/runs/edited.json/compare?against=base.json";
    for (const [place, url] of [
      [where, ui.url(`/runs/${last.artifact.id}/compare?against=${base}`)],
      [where, (await serve(where, "--dir", "out")).url(ofFolder)],
      [elsewhere, (await serve(elsewhere, "--dir", "out")).url(ofFolder)],
    ] as const) {
      const { code, result } = await place.json(["diff", "out/base.json", "out/edited.json"]);
      await page.goto(url);
      expect([code, result.verdict, await shown(page, "#verdict")]).toEqual([5, "regressed", ["regressed", "bad"]]);
    }
    expect(errors).toEqual([]);
  });

  test(
    "for comparisons, of one suite and of an agent's two, which a stop leaves ready to resume",
    MANY_COMMANDS,
    async () => {
      const agent = (fails: string) => `${ASK}export default (input) => ask(${fails} ? "bad" : "good");`;
      const suite = (name: string) =>
        JSON.stringify({
          ...{ name, agent: "helper", concurrency: 2 },
          cases: [0, 1, 2, 3, 4, 5].map((at) => ({ input: `${name} ${at}`, expect: { contains: "good" } })),
        });
      const config = { agents: { helper: { module: "./agent.js" } }, prices: PRICES };
      const where = repository(
        {
          "stillpass.config.yaml": JSON.stringify(config),
          "agent.js": agent('input.startsWith("weak") && !input.endsWith("0")'),
          "a.eval.yaml": suite("first"),
          "b.eval.yaml": suite("second"),
          "c.eval.yaml": suite("weak").replace('"helper"', '{"module":"./agent.js"}'),
        },
        (await echo()).env,
      );
      where.write({ "agent.js": agent('input.startsWith("second")') });
      const ui = await serve(where);
      const { page, errors } = await visit(ui.url("/comparisons"));
      const wide = ["--margin", "50"];
      const kinds: [headline: string, code: number, error: string, args: string[]][] = [
        ["Same", 0, undefined, ["first", "--budget", "2", ...wide]],
        ["Better", 0, undefined, ["weak", "--budget", "2"]],
        ["Worse", 5, "compare.worse", ["second", "--budget", "2"]],
        ["Undecided", 0, undefined, ["first", "--budget", "2", "--repeats", "1"]],
        ["Undecided", 6, "budget.spent", ["helper", "--budget", "0.05", ...wide]],
      ];
      let last: Awaited<ReturnType<typeof where.json>>;
      for (const [headline, code, error, args] of kinds) {
        last = await where.json(["compare", "start", ...args, "--html", "reports/", "--markdown", "report.md"]);
        const { id, verdict, suite } = last.result;
        expect([headline, last.code, last.error?.code, verdict]).toEqual([
          headline,
          code,
          error,
          headline.toLowerCase(),
        ]);
        await page.goto(urlOf(where.dir, `reports/${suite}.html`));
        const inReport = await shown(page, "#verdict");
        // On a busy machine the headline may add that an arm was faster.
        expect([inReport[0].split(",")[0], TONES[code].includes(inReport[1])]).toEqual([verdict, true]);
        expect(last.stderr.toLowerCase()).toContain(`\n${inReport[0]}. `);
        await page.goto(ui.url(`/comparisons/${id}`));
        expect(await shown(page, "#verdict")).toEqual(inReport);
        await page.goto(ui.url(`/comparisons?q=${id}`));
        expect(await shown(page, "tbody td .badge")).toEqual([verdict, inReport[1]]);
      }

      // The budget stopped the agent's first suite, and left its second out.
      const { id, arms } = last.result;
      const leftOut = "second was not compared";
      for (const text of [last.stderr, where.read("reports/first.html"), where.read("report.md")])
        expect(text).toContain(leftOut);
      expect((await where.cli("compare", "show", id)).stdout).toContain(leftOut);
      await page.goto(ui.url(`/runs/${arms.variant.runId}`));
      const commands = (await page.locator("#verdict").innerText()).match(/stillpass [\w .-]+/g);
      expect(commands).toEqual([expect.stringMatching(`^stillpass compare start --resume ${id} --budget [\\d.]+$`)]);
      await page.getByRole("link", { name: "Its comparison" }).click();
      await sees(page, "#suites", leftOut);
      expect(await shown(page, "#suites")).toEqual(["no answer for all 2 suites", "warn"]);
      expect(await seriousFindings(page)).toEqual([]);
      expect(commands[0]).toContain(`--budget ${await page.getByLabel("Budget").inputValue()}`);

      await page.getByRole("button", { name: "Resume" }).click();
      await sees(page, "#suites h2", "Worse in 1 of 2 suites");
      await page.goto(ui.url(`/comparisons/${id}`));
      expect([await shown(page, "#suites"), await shown(page, "#verdict")]).toEqual([
        ["worse in 1 of 2 suites", "bad"],
        [expect.stringMatching(/^same/), "good"],
      ]);
      expect(await page.getByRole("button", { name: "Resume" }).count()).toBe(0);
      expect((await where.cli("compare", "show", id)).stdout).toContain("second: the variant is worse");

      await page.goto(ui.url("/comparisons/new?target=helper&budgetUsd=4&marginPoints=500"));
      await page.getByRole("button", { name: "Start" }).click();
      await sees(page, "[role=alert]", '"Margin" is in points');
      expect(await page.locator("[role=alert]").innerText()).not.toContain("--");
      await page.getByLabel("Margin").fill("50");
      await page.getByRole("button", { name: "Start" }).click();
      await sees(page, "#suites h2", "Worse in 1 of 2 suites");
      expect(errors).toEqual([]);
    },
  );
});
