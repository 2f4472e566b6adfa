import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { describe, inject } from "vitest";
import { openStore } from "../../src/store/store.js";
import { onTestFinished } from "./overlapping.js";
import { lacksPostgres } from "./postgres.js";

/** The URL of a new, empty PostgreSQL database. */
export async function newDatabase(server = inject("postgres")) {
  const name = `t${randomBytes(6).toString("hex")}`;
  const client = new pg.Client(`${server}/postgres`);
  await client.connect();
  await client.query(`create database ${name}`);
  await client.end();
  return `${server}/${name}`;
}

export async function newAddress(engine: "sqlite" | "postgres") {
  if (engine === "postgres") return newDatabase();
  const folder = mkdtempSync(join(tmpdir(), "sp-db-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, "history.db");
}

/** It is closed when the test ends. */
export async function testStore(address: string) {
  const store = await openStore(address);
  onTestFinished(() => store.close());
  return store;
}

/** Declares the same tests on both engines. `open` gives a new, empty store. */
export function onBothEngines(declare: (open: () => ReturnType<typeof openStore>, engine) => void) {
  for (const engine of ["sqlite", "postgres"] as const) {
    describe.skipIf(engine === "postgres" && lacksPostgres)(engine, () =>
      declare(async () => testStore(await newAddress(engine)), engine),
    );
  }
}
