/** The name under which a person labels. Their browser remembers it, across pages and restarts of the console. */
import type { Context } from "hono";
import { generateCookie, getCookie } from "hono/cookie";
import { DAY_MS } from "../../base/clock.js";
import { hashOf } from "../../base/hash.js";
import type { SiteInfo } from "../site.js";

const REMEMBERED_SECONDS = (365 * DAY_MS) / 1000;

/** A cookie for each default, so that a console started with another `--labeler` uses that one. */
const cookieName = ({ labeler }: SiteInfo): string => `stillpass-labeler-${hashOf(labeler).slice(0, 8)}`;

/** In a team, a label is given under one's own name. */
export function labelerOf(site: SiteInfo, c: Context): string {
  return (site.token !== undefined && getCookie(c, cookieName(site))?.trim()) || site.labeler;
}

export function labelerCookie(site: SiteInfo, labeler: string): string {
  return generateCookie(cookieName(site), labeler, { sameSite: "Lax", maxAge: REMEMBERED_SECONDS });
}
