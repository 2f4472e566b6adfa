/** The tools of the JavaScript agents. Each logs its call, so that a test knows what really ran. */
import { appendFileSync } from "node:fs";
import { z } from "zod";

const logged = (id, description, answer) => ({
  id,
  description,
  inputSchema: z.object({ order_id: z.string() }),
  execute: async ({ order_id }) => {
    appendFileSync(process.env.SHOP_LOG, `${id} ${order_id}\n`);
    return answer(order_id);
  },
});

/** The tools by name, each made by the framework's own function. */
export const shopTools = (define) => ({
  get_order: define(logged("get_order", "Looks up an order.", () => ({ status: "delivered" }))),
  refund: define(logged("refund", "Refunds an order.", (id) => ({ receipt: `real-${id}` }))),
});
