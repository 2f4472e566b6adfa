import { writeFileSync } from "node:fs";
import { sql } from "kysely";
import { expect, onTestFinished, test, vi } from "vitest";
import { audit } from "../../src/store/audit.js";
import { isOutage } from "../../src/store/outage.js";
import { MIGRATIONS } from "../../src/store/schema.js";
import { openStore } from "../../src/store/store.js";
import { freePort } from "../support/http.js";
import { lacksPostgres } from "../support/postgres.js";
import { newAddress, onBothEngines, testStore } from "../support/stores.js";

const entry = { at: 1_800_000_000_000, actor: "ada", action: "test.made", target: "x" };

onBothEngines((open, engine) => {
  test("times and counts come back as numbers", async () => {
    const { db } = await open();
    await audit(db, entry);
    expect(await db.selectFrom("audit").select(["seq", "at"]).execute()).toEqual([{ seq: 1, at: entry.at }]);
    expect(await db.selectFrom("audit").select(db.fn.countAll().as("n")).execute()).toEqual([{ n: 1 }]);
  });

  test("the audit log can only grow", async () => {
    const { db } = await open();
    await audit(db, entry);
    await expect(db.deleteFrom("audit").execute()).rejects.toThrow("append-only");
    await expect(db.updateTable("audit").set({ actor: "bob" }).execute()).rejects.toThrow("append-only");
  });

  test("exclusive transactions do not overlap, and one that throws leaves nothing", async () => {
    const store = await open();
    const next = () =>
      store.exclusively("count", async (db) => {
        const rows = await db.selectFrom("audit").select("seq").execute();
        await audit(db, { ...entry, target: String(rows.length) });
        if (rows.length === 5) throw new Error("no more");
      });
    await Promise.allSettled(Array.from({ length: 8 }, next));
    const rows = await store.db.selectFrom("audit").select("target").orderBy("seq").execute();
    expect(rows.map(({ target }) => target)).toEqual(["0", "1", "2", "3", "4"]);
  });

  test("a migration that fails leaves the database as it was", async () => {
    const address = await newAddress(engine);
    await audit((await testStore(address)).db, entry);
    onTestFinished(() => void delete MIGRATIONS["9999-broken"]);
    MIGRATIONS["9999-broken"] = async (db) => {
      await db.schema.createTable("half").addColumn("a", "text").execute();
      throw new Error("broken midway");
    };
    await expect(openStore(address)).rejects.toThrow("broken midway");
    delete MIGRATIONS["9999-broken"];
    const { db } = await testStore(address);
    expect((await db.introspection.getTables()).map(({ name }) => name)).not.toContain("half");
    expect(await db.selectFrom("audit").select("actor").execute()).toEqual([{ actor: "ada" }]);
  });

  test("the history of a later release is refused", async () => {
    const address = await newAddress(engine);
    await sql`insert into stillpass_migration values ('9998-later', 'now')`.execute((await testStore(address)).db);
    await expect(openStore(address)).rejects.toMatchObject({ code: "store.unknown-version" });
  });
});

test("a server that is down is named without its password", async () => {
  const port = await freePort();
  const thrown = await openStore(`postgres://ada:hunter2@127.0.0.1:${port}/db?password=hunter2`).catch(
    (error) => error,
  );
  expect(thrown.code).toBe("store.unavailable");
  expect(thrown.message).toContain(`postgres://127.0.0.1:${port}/db cannot be used`);
  expect(thrown.message).not.toContain("hunter2");
});

test("a file that is no database is named", async () => {
  const file = await newAddress("sqlite");
  writeFileSync(file, "not a database, but long enough to be read as the header of one");
  await expect(openStore(file)).rejects.toThrow(`${file} cannot be used`);
});

test("a full disk is named as such, and the history goes on once there is room", async () => {
  const store = await testStore(await newAddress("sqlite"));
  const write = () => store.exclusively("any", (db) => audit(db, { ...entry, target: "x".repeat(100_000) }));
  await sql`pragma max_page_count = 1`.execute(store.db);
  await expect(write()).rejects.toMatchObject({
    code: "store.unavailable",
    message: expect.stringContaining("disk is full"),
  });
  await sql`pragma max_page_count = 1000`.execute(store.db);
  await write();
});

test.skipIf(lacksPostgres)("a connection that breaks is an outage, and a wrong query is none", async () => {
  const { db } = await testStore(await newAddress("postgres"));
  await expect(sql`select pg_terminate_backend(pg_backend_pid())`.execute(db)).rejects.toSatisfy(isOutage);
  await vi.waitFor(() => audit(db, entry));
  await expect(sql`select nothing`.execute(db)).rejects.not.toSatisfy(isOutage);
});
