import { expect } from "vitest";
import { lacksPostgres } from "../../support/postgres.js";
import { newDatabase } from "../../support/stores.js";
import type { Given } from "../reader.js";

export default {
  lacks: lacksPostgres,
  async setup({ env }) {
    Object.assign(env, { DATABASE_URL: await newDatabase(), NEW_DATABASE_URL: await newDatabase() });
  },
  replace: { "npx stillpass serve --host 0.0.0.0": () => "echo $$ >serve.pid; exec stillpass serve --host 127.0.0.1" },
  before: {
    "history move": ({ sh }) => sh("pid=$(cat serve.pid); kill $pid; while kill -0 $pid; do sleep 0.1; done"),
  },
  async after({ sh }) {
    const restored = await sh("export DATABASE_URL=$NEW_DATABASE_URL; stillpass token revoke ada && stillpass audit");
    expect(restored.printed).toMatch(/token.created.*history.moved.*evidence.written.*token.revoked/s);
  },
} satisfies Given;
