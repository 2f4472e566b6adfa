/** A job's way into a suite. The form is posted for a preview too, since it holds the values to redact. */
import { relative } from "node:path";
import type { Hono } from "hono";
import { type Fault, StillpassError } from "../../base/errors.js";
import { suiteFiles } from "../../jobs/governance/clear-cases.js";
import { expectIn, valuesIn } from "../../jobs/keep/inputs.js";
import { type KeepRequest, keep } from "../../jobs/keep/keep.js";
import { sourceJobOf } from "../../jobs/keep/source-job.js";
import { keepPage, keptPage } from "../pages/keep/keep.js";
import type { Env } from "../server/guard.js";
import { HttpError, orFault } from "../server/http-error.js";
import type { SiteInfo } from "../site.js";

type KeepResponse = [html: string, status: 200 | 409];

export function keeping(app: Hono<Env>, site: SiteInfo): void {
  app.get("/jobs/:id/keep", async (c) => c.html(...(await answer(site, c.req.param("id"), new URLSearchParams()))));
  app.post("/jobs/:id/keep", async (c) => c.html(...(await answer(site, c.req.param("id"), c.get("form")))));
}

async function answer(site: SiteInfo, id: string, form: URLSearchParams): Promise<KeepResponse> {
  const project = await site.project();
  const origin = await sourceJobOf(project, id).catch((thrown) => {
    throw StillpassError.is(thrown) && thrown.code === "job.not-found"
      ? new HttpError(404, "There is no such job.")
      : thrown;
  });
  const suites = (await suiteFiles(project)).map((file) => relative(project.root, file));
  const warnings: Fault[] = [];
  const attempt = (preview: boolean) =>
    orFault(async () =>
      keep(project, origin.job.id, {
        ...(await requestOf(form, suites)),
        preview,
        onWarning: (one) => warnings.push(one),
      }),
    );

  const isMeant = form.has("keep");
  const result = await attempt(!isMeant);
  if (!StillpassError.is(result) && result.outcome) return [keptPage(site, result, result.outcome, warnings), 200];
  const shown = isMeant && StillpassError.is(result) ? await attempt(true) : result;
  const problem = StillpassError.is(result) ? result : isMeant ? "changed" : undefined;
  const preview = StillpassError.is(shown) ? undefined : shown;
  return [keepPage(site, { origin, suites, form, preview, problem }), isMeant ? 409 : 200];
}

async function requestOf(form: URLSearchParams, suites: string[]): Promise<KeepRequest> {
  const given = (field: string): string | undefined =>
    form.get(field)?.trim() ? (form.get(field) as string) : undefined;
  const [suite, expect, values, repeats, budget] = ["suite", "expect", "values", "repeats", "budget"].map(given);
  // Loading a suite runs its code, so only the project's own may be named.
  if (suite !== undefined && !suites.includes(suite)) throw new HttpError(400, "The project has no such suite.");
  return {
    suite,
    name: given("name"),
    expect: expect === undefined ? undefined : await expectIn(expect, "Expect"),
    golden: form.has("golden"),
    stubs: !form.has("noStubs"),
    pointers: form.getAll("redact"),
    values: values === undefined ? [] : valuesIn(values, "Values"),
    reproduce: repeats !== "0",
    repeats: repeats === undefined || repeats === "0" ? undefined : Number(repeats),
    budget: budget === undefined ? undefined : Number(budget.replace("$", "").replace(",", ".")),
    confirmShared: form.has("confirm"),
    confirmSubject: form.has("confirm"),
    previewed: form.get("print") ?? "",
  };
}
