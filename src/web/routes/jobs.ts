import type { Hono } from "hono";
import { StillpassError } from "../../base/errors.js";
import { findJob } from "../../jobs/queries.js";
import { takeInSpool } from "../../jobs/spool.js";
import { jobPage } from "../pages/jobs/job.js";
import { jobsPage } from "../pages/jobs/list.js";
import type { Env } from "../server/guard.js";
import { HttpError, orFault } from "../server/http-error.js";
import type { SiteInfo } from "../site.js";

export function jobs(app: Hono<Env>, site: SiteInfo): void {
  app.get("/jobs", async (c) => {
    const project = await site.project();
    const faults = await takeInSpool(project);
    return c.html(await jobsPage(site, project, c.req.query(), faults));
  });
  app.get("/jobs/:id", async (c) => {
    const project = await site.project();
    await takeInSpool(project);
    const job = await orFault(() => findJob(project.db, c.req.param("id")));
    if (StillpassError.is(job)) throw new HttpError(404, "There is no such job. It may have expired, or been erased.");
    return c.html(await jobPage(site, project, job));
  });
}
