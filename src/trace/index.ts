export { callsInText } from "./smolagents.js";
