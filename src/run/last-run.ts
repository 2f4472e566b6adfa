export { lastRunOf } from "./store.js";
