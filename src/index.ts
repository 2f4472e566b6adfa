export { record } from "./jobs/record/record.js";
export * from "./library.js";
