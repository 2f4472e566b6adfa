import { dayWords } from "../../base/time.js";
import { escapeControls, table } from "../../report/terminal/styles.js";
import { withProject } from "../../store/project.js";
import type { Role } from "../../store/roles.js";
import { createToken, hasTeam, listTokens, revokeToken } from "../../store/tokens.js";
import type { CommandOutcome, Output } from "../output.js";

const day = (at: number | null): string => (at === null ? "never" : dayWords(at));

export function create(name: string, { role }: { role: Role[] }, output: Output): Promise<CommandOutcome> {
  return withProject(process.cwd(), async (project) => {
    const roles = [...new Set(role)];
    const isFirst = !(await hasTeam(project.db));
    const token = await createToken(project, name.trim(), roles);
    const notes = [
      "Keep it now: only its hash is stored.",
      isFirst && "From now on, serve asks everybody for a token, and an administrator's commands need STILLPASS_TOKEN.",
      isFirst && !roles.includes("admin") && "Make one for yourself too: stillpass token create <name> --role admin",
    ];
    output.show(token);
    output.aside(`${notes.filter(Boolean).join("\n")}\n`);
    return { result: { name: name.trim(), roles, token } };
  });
}

export function list(output: Output): Promise<CommandOutcome> {
  return withProject(process.cwd(), async ({ db }) => {
    const tokens = await listTokens(db);
    const rows = tokens.map(({ name, roles, createdAt, usedAt, revokedAt }) => [
      escapeControls(name),
      roles.join(", "),
      day(createdAt),
      day(usedAt),
      revokedAt === null ? "" : `revoked ${day(revokedAt)}`,
    ]);
    const none = "No tokens. To make one: stillpass token create <name> --role <role>";
    output.print(rows.length > 0 ? table([["name", "roles", "made", "last used", ""], ...rows]) : [none]);
    return { result: tokens };
  });
}

export function revoke(name: string, output: Output): Promise<CommandOutcome> {
  return withProject(process.cwd(), async (project) => {
    const token = await revokeToken(project, name);
    output.print([`The token ${escapeControls(name)} is revoked, also in the browsers that signed in with it.`]);
    return { result: token };
  });
}
