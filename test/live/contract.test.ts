/** Every agent of the contract, which takes minutes. Needs test/frameworks. Run with STILLPASS_LIVE_AGENTS=1. */
import { CONTRACTS, testContract } from "../frameworks/contract.js";

for (const name of Object.keys(CONTRACTS)) testContract(name as never, !process.env.STILLPASS_LIVE_AGENTS);
