// Times runs with and without --shadow, where every other call is a write. npm run bench shadow
import { startScriptedModel } from "stillpass/testing";
import { refunds, scriptOf } from "../replay/refunds.mjs";

const SIZES = [
  { cases: 200, repeats: 5, calls: 3 },
  { cases: 10, repeats: 1, calls: 99, result: "An order's line. ".repeat(600) },
];

const rows = [];
for (const size of SIZES) {
  const { run, remove } = refunds(size);
  const provider = await startScriptedModel(scriptOf(size.calls), { keepRequests: false });
  try {
    for (const mode of ["", "--shadow"])
      rows.push({ attempts: size.cases * size.repeats, calls: size.calls, ...(await run(mode, provider.env)) });
  } finally {
    await provider.close();
    remove();
  }
}
console.table(rows);
