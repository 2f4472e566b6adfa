import type { Hono } from "hono";
import { StillpassError } from "../../base/errors.js";
import type { Finding } from "../../routines/findings/finding.js";
import { resolveFinding } from "../../routines/findings/resolve.js";
import { listFindings, readFinding } from "../../routines/findings/store.js";
import { deliverDue } from "../../routines/notify/deliver.js";
import { FORBIDDEN } from "../../store/roles.js";
import { agentPage } from "../pages/quality/agent.js";
import { agentsPage } from "../pages/quality/agents.js";
import { findingPage } from "../pages/quality/finding.js";
import { findingsPage } from "../pages/quality/findings.js";
import { findingUrl } from "../pages/quality/links.js";
import type { Env } from "../server/guard.js";
import { found, orFault } from "../server/http-error.js";
import type { SiteInfo } from "../site.js";

export function quality(app: Hono<Env>, site: SiteInfo): void {
  const findingOf = async (id: string): Promise<Finding> => {
    const { db } = await site.project();
    const finding = await orFault(() => readFinding(db, id));
    return found(StillpassError.is(finding) ? undefined : finding, "finding");
  };

  app.get("/agents", async (c) => c.html(await agentsPage(site, await site.project(), c.req.query())));
  app.get("/agents/:agent", async (c) =>
    c.html(await agentPage(site, await site.project(), c.req.param("agent"), c.req.query())),
  );
  app.get("/findings", async (c) =>
    c.html(findingsPage(site, await listFindings((await site.project()).db), c.req.query())),
  );
  app.get("/findings/:id", async (c) =>
    c.html(await findingPage(site, await site.project(), await findingOf(c.req.param("id")))),
  );
  app.post("/findings/:id/resolve", async (c) => {
    const [project, { id }] = [await site.project(), await findingOf(c.req.param("id"))];
    const { reason = "", way } = Object.fromEntries(c.get("form"));
    const resolution = { reason, accept: way === "accept", keep: way === "keep" };
    const fault = await orFault(() => resolveFinding(project, id, resolution));
    if (!StillpassError.is(fault)) {
      // Under `ui` no server sends notices. What fails here stays in the outbox.
      deliverDue(project).catch(() => {});
      return c.redirect(findingUrl(site, id), 303);
    }
    if (fault.code === FORBIDDEN) throw fault;
    const refused = { why: fault.faults[0]?.message ?? "", reason };
    return c.html(await findingPage(site, project, await findingOf(id), refused), 409);
  });
}
