// Records 1,000 attempts of three model calls, then times their replay. npm run bench replay
import { startScriptedModel } from "stillpass/testing";
import { refunds, scriptOf } from "./refunds.mjs";

const ROUNDS = 5;
const { run, remove } = refunds({ cases: 200, repeats: 5, calls: 3 });

try {
  const provider = await startScriptedModel(scriptOf(3), { keepRequests: false });
  const rows = [await run("--record", provider.env).finally(() => provider.close())];
  for (let round = 0; round < ROUNDS; round++) rows.push(await run("--replay"));
  console.table(rows);
} finally {
  remove();
}
