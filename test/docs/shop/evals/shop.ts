import type { Database } from "../src/support.js";

export const seedShop = (): { db: Database } => ({ db: { refunds: [] } });
