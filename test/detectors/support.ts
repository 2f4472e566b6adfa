import type { Project } from "../../src/store/project.js";
import type { Store } from "../../src/store/store.js";
import { NO_CONFIG } from "../../src/suite/resolve/profile.js";

/** A project on a clock that is set by hand. */
export function onClock(store: Store, more: Partial<Project> = {}) {
  const time = { now: Date.UTC(2027, 0, 1) };
  const clock = { now: () => time.now, sleep: async () => {} };
  const project: Project = { ...store, root: "", config: NO_CONFIG, clock, actor: "ada", roles: ["admin"], ...more };
  const notices = async () =>
    (await store.db.selectFrom("notices").select("notice").orderBy("seq").execute()).map((row) =>
      JSON.parse(row.notice),
    );
  return { project, time, notices };
}
