/** The settings that a suite has and a profile may override. */
import * as z from "zod/mini";
import {
  amount,
  between,
  choice,
  count,
  duration,
  flag,
  label,
  list,
  object,
  optional,
  record,
  required,
  text,
} from "./values.js";

export const prices = record(
  object({
    input: required(amount, "USD per million input tokens."),
    output: required(amount, "USD per million output tokens."),
    cachedInput: optional(amount, "For tokens read from the provider's cache. Default: input."),
    cacheWrite: optional(amount, "For tokens written to the provider's cache. Default: input."),
    fees: optional(record(amount), "USD for each use of a hosted tool, by its name, such as web_search."),
  }),
);

const share = between(0, 1, "a share from 0 to 1, such as 0.8 for 80%");
const rise = between(0, 10, "a share from 0 to 10, such as 0.25 for 25%");

const LIMIT = 'must be a number of 0 or more, or a share such as "20%"';
const metricLimit = object({
  better: required(choice("higher", "lower"), "Which way is good."),
  limit: required(
    z.union([z.number(LIMIT).check(z.gte(0, LIMIT)), z.string(LIMIT).check(z.regex(/^\d+(\.\d+)?%$/, LIMIT))], LIMIT),
    'How far the mean may worsen: in its own unit, or as a share of the baseline\'s mean, such as "20%".',
  ),
});

const regression = object({
  maxDropPoints: optional(between(0, 100, "from 0 to 100 points"), "A smaller drop is no regression. Default: 5."),
  confidence: optional(between(0.5, 0.9999, "from 0.5 to 0.9999"), "How sure a verdict must be. Default: 0.95."),
  maxCostRise: optional(rise, "How far the cost of a successful case may rise, as a share. Default: 0.25."),
  maxLatencyRise: optional(rise, "How far the seconds of a successful case may rise, as a share. Default: 0.5."),
  maxConsistencyDrop: optional(share, "How far consistency may fall. Default: 0.1."),
  metrics: optional(record(metricLimit), "By name, the metrics to gate. A score that is named here has this limit."),
  tags: optional(
    z.union([flag, list(label)], "must be true, false or a list of tags"),
    "Whether each tag's pass rate is gated, or which tags. Default: true.",
  ),
});

export const settingsShape = {
  cascade: optional(choice("stop-at-first-failure", "run-all"), "Whether checks go on after one has failed."),
  repeats: optional(count(1000), "Attempts a case. Default: 3."),
  threshold: optional(share, "The pass rate, from 0 to 1, under which the run fails. Default: none."),
  regression: optional(regression, "What counts as worse than a baseline."),
  timeout: optional(duration, 'For one attempt, with a unit. Default: "5m".'),
  maxModelCalls: optional(count(1_000_000), "For one attempt. Default: 100."),
  concurrency: optional(count(1024), "Attempts that run side by side. Default: 8."),
  isolation: optional(
    choice("exclusive", "shared", "process"),
    "A running attempt has a thread to itself (exclusive, the default), shares one, or has a whole process.",
  ),
  environment: optional(text, "The name of one of the config's environments."),
  shadow: optional(flag, "Tools that may write answer from a stub. Default: false."),
  prices: optional(prices, "By model, in USD per million tokens."),
};

export type SettingsForm = z.output<z.ZodMiniObject<typeof settingsShape>>;
