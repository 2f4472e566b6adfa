import type { Schedule } from "../../base/schedule.js";

export interface CanaryOptions {
  /** As `provider/model`. */
  model: string;
  /** Default: the model. */
  name?: string;
  /** Default: `{ every: "1d" }`. */
  schedule?: Schedule;
  /** What one check may spend, in USD. Default: 3. */
  budget?: number;
  /** What all its checks may spend in a UTC day, in USD. Default: three times `budget`. */
  dailyBudget?: number;
  /** From 3 to 100. Default: 16 built-in ones. */
  prompts?: readonly string[];
  /** Answers to each prompt in a check. The reference holds three times as many. Default: 8. */
  samples?: number;
  /** Left out for a model that refuses it. Default: 1. */
  temperature?: number;
  /** Default: the provider's. */
  maxOutputTokens?: number;
  /** The most that a check of an unchanged model may find a change. Default: 0.0001. */
  falseAlarmRate?: number;
  /** One of the config's environments, for the provider's key and address. */
  env?: string;
}
