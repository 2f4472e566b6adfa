import { defineSuite } from "stillpass";
import route from "./agent.js";

const REQUESTS = {
  billing: ["Refund the second charge", "Send me the invoice", "Explain this charge", "Correct my invoice"],
  shipping: ["Find my parcel", "Change the address", "Hold the parcel until Monday", "Ship to my work address"],
  accounts: ["Reset my password", "Delete my profile", "Rename my profile", "Unlock my password"],
};
// Each opening but the first mentions another team's subject.
const OPENINGS = ["", "The parcel came, thanks. ", "I got the invoice. ", "My new password works. "];

export default defineSuite({
  agent: route,
  cases: Object.entries(REQUESTS).flatMap(([team, requests]) =>
    requests.flatMap((request) =>
      OPENINGS.map((opening) => ({ input: `${opening}${request}.`, expect: { contains: team } })),
    ),
  ),
});
