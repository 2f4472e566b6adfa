import { evalite } from "evalite";
import { agent, FORM, inputs } from "./work.js";

evalite<string, string>("bench", {
  data: inputs().map((input: string) => ({ input })),
  task: agent,
  scorers: [
    { name: "contains", scorer: ({ input, output }) => Number(output.includes(input)) },
    { name: "matches", scorer: ({ output }) => Number(FORM.test(output)) },
  ],
});
