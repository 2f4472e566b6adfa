export interface Order {
  item: string;
  usd: number;
  status: "delivered" | "shipped" | "refunded";
}

export interface Shop {
  orders: Record<string, Order>;
  refunds: { orderId: string; usd: number }[];
  escalations: { orderId: string; reason: string }[];
}

export function seedShop(): Shop {
  return {
    orders: {
      7: { item: "teapot", usd: 35, status: "delivered" },
      8: { item: "desk lamp", usd: 60, status: "refunded" },
      9: { item: "espresso machine", usd: 480, status: "delivered" },
      10: { item: "wool socks", usd: 12, status: "shipped" },
      11: { item: "office chair", usd: 240, status: "delivered" },
      12: { item: "kettle", usd: 45, status: "delivered" },
      13: { item: "record player", usd: 150, status: "delivered" },
    },
    refunds: [],
    escalations: [],
  };
}
