import { existsSync } from "node:fs";
import { usageError } from "../../base/errors.js";
import { formatCount } from "../../base/text.js";
import { systemUser } from "../../base/user.js";
import { readConfig } from "../../loader/index.js";
import { escapeControls, table } from "../../report/terminal/styles.js";
import { moveHistory } from "../../store/move.js";
import { databaseUrl, embeddedFile } from "../../store/project.js";
import { openStore } from "../../store/store.js";
import { findRoot } from "../../suite/files/project.js";
import { type CommandOutcome, type Output, shortPath } from "../output.js";

export async function move(output: Output): Promise<CommandOutcome> {
  const root = findRoot(process.cwd());
  const [url, file] = [databaseUrl(root, await readConfig(root)), embeddedFile(root)];
  if (!url) {
    const hint = "Set `database` in the config to the URL of a new PostgreSQL database.";
    throw usageError("store.no-database", "There is nowhere to move the history to.", { hint });
  }
  if (!existsSync(file)) throw usageError("store.no-history", "There is no embedded history to move.", { file });
  const to = await openStore(url);
  try {
    const from = await openStore(file);
    const rows = await moveHistory(from, to, { actor: systemUser() }).finally(from.close);
    output.print([
      ...table([["table", "rows"], ...Object.entries(rows).map(([name, count]) => [name, formatCount(count)])]),
      escapeControls(`The history is now in ${to.place}, and ${shortPath(file)} is removed. Runs stay in .stillpass/.`),
    ]);
    return { result: { rows } };
  } finally {
    await to.close();
  }
}
