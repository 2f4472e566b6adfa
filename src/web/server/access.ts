/** The roles that each page needs. A page that is not named here needs `content` to read, and `admin` to post to. */
import type { MiddlewareHandler } from "hono";
import { matchedRoutes } from "hono/route";
import { demand, type Identity, may, type Role } from "../../store/roles.js";
import type { Env } from "./guard.js";

/** A candidate's code sees all that the agent is given. */
const STARTING: Role[] = ["candidates", "content"];

const NEEDS: Record<string, Role[]> = {
  "GET /": ["outcomes"],
  "GET /trend": ["outcomes"],
  // Without `content`, it is a page of outcomes.
  "GET /runs/:key": ["outcomes"],
  "GET /comparisons": ["outcomes"],
  "GET /comparisons/:id": ["outcomes"],
  "GET /comparisons/new": STARTING,
  "POST /comparisons": STARTING,
  "POST /comparisons/:id/resume": STARTING,
  "GET /comparisons/starts/:key": STARTING,
  "POST /comparisons/starts/:key/stop": STARTING,
  "GET /jobs": ["outcomes"],
  "GET /agents": ["outcomes"],
  "GET /agents/:agent": ["outcomes"],
  "GET /findings": ["outcomes"],
  "GET /findings/:id": ["outcomes"],
  // Accepting a baseline, and keeping a data subject's job, ask for more by themselves.
  "POST /findings/:id/resolve": ["content"],
  "POST /jobs/:id/keep": ["content"],
  "POST /runs/:key/label": ["content"],
  "POST /runs/:key/cases/:case{\\d+}/attempts/:repeat{\\d+}/save": ["content"],
};

/** Whether to show the buttons that start, stop and resume a comparison. */
export function mayCompare(viewer: Identity): boolean {
  return STARTING.every((role) => may(viewer, role));
}

/** Whether to link to a page that has no parameters. */
export function mayRead(viewer: Identity, path: string): boolean {
  return needsOf("GET", path).every((role) => may(viewer, role));
}

function needsOf(method: string, path: string): Role[] {
  return NEEDS[`${method} ${path}`] ?? [method === "GET" ? "content" : "admin"];
}

export function guardRoles(viewer: Identity): MiddlewareHandler<Env> {
  return (c, next) => {
    const route = matchedRoutes(c).find(({ method }) => method !== "ALL");
    const reads = route?.method === "GET";
    const needs = route ? needsOf(route.method, route.path) : [];
    for (const role of needs) demand(viewer, role, reads ? "This page" : "This form");
    return next();
  };
}
