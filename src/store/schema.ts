/** Every table of the history, and the migrations that make them. Times are milliseconds since 1970, and JSON is text. */
import type { Kysely } from "kysely";
import type { Migration } from "./columns.js";
import { type AuditTables, createAudit } from "./tables/audit.js";
import { createDetectors, type DetectorsTables } from "./tables/detectors.js";
import { createFleet, type FleetTables, keepFleetSpend, reserveFleetSpend } from "./tables/fleet.js";
import { createGovernance, type GovernanceTables } from "./tables/governance.js";
import { addRatings, createJobs, type JobsTables } from "./tables/jobs.js";
import { createOutbox, type OutboxTables } from "./tables/outbox.js";
import { createRoutines, indexSeries, type RoutinesTables } from "./tables/routines.js";
import { createTokens, type TokensTables } from "./tables/tokens.js";

export type Tables = TokensTables &
  AuditTables &
  JobsTables &
  GovernanceTables &
  RoutinesTables &
  DetectorsTables &
  OutboxTables &
  FleetTables;

/** The database, or a transaction in it. */
export type Db = Kysely<Tables>;

export const MIGRATIONS: Record<string, Migration> = {
  "0001-audit": createAudit,
  "0002-jobs": createJobs,
  "0003-governance": createGovernance,
  "0004-routines": createRoutines,
  "0005-detectors": createDetectors,
  "0006-outbox": createOutbox,
  "0007-tokens": createTokens,
  "0008-fleet": createFleet,
  "0009-fleet-spend": keepFleetSpend,
  "0010-series-indexes": indexSeries,
  "0011-fleet-reservations": reserveFleetSpend,
  "0012-job-ratings": addRatings,
};
