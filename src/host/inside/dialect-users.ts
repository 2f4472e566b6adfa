/** The entry of all that needs the dialects in a host or a served agent. Most need none of it, and start sooner without. */
export { isModelCall, rerouteFetch } from "../bypass/reroute.js";
export { readReply } from "./agents/read-reply.js";
