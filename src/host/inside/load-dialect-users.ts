import { createRequire } from "node:module";

let loaded: typeof import("./dialect-users.js") | undefined;

/** Not by `import()`, since `fetch` must read its arguments before its caller can change them. */
export function dialectUsers(): NonNullable<typeof loaded> {
  loaded ??= createRequire(import.meta.url)("./dialect-users.cjs") as NonNullable<typeof loaded>;
  return loaded;
}
