import { expect } from "vitest";
import { lacksPostgres } from "../../support/postgres.js";
import { newDatabase } from "../../support/stores.js";
import type { Given } from "../reader.js";

export default {
  lacks: lacksPostgres,
  async setup({ env }) {
    env.DATABASE_URL = await newDatabase();
  },
  after({ screen }) {
    expect(screen.at(-1)).toContain("pool=dev");
  },
} satisfies Given;
