/** Only the holder of its lease runs a routine, so two servers share its budgets and its baseline safely. */
import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { isAlive } from "../../base/lock-file.js";
import type { Lease } from "./progress.js";

export const LEASE_MS = 60_000;

export function newLease(now: number): Lease {
  return { token: randomUUID(), pid: process.pid, host: hostname(), until: now + LEASE_MS };
}

/** The lease of a process that died on this machine need not run out first. */
export function isHeld(lease: Lease | undefined, now: number): boolean {
  return lease !== undefined && lease.until > now && (lease.host !== hostname() || isAlive(lease.pid));
}
