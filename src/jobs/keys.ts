export { holdsKey, KEY } from "../base/secrets/keys.js";
