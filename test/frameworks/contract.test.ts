/** The other agents of the contract are in test/live/contract.test.ts. */
import { testContract } from "./contract.js";

testContract("the AWS SDK for JavaScript");
