import { execFileSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { freePort } from "./http.js";

const DEBIAN = "/usr/lib/postgresql";
const folders = [
  ...(process.env.PATH ?? "").split(delimiter),
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : []),
];
const bin = folders.find((folder) => ["initdb", "pg_ctl"].every((program) => existsSync(join(folder, program))));

/** For `test.skipIf`. */
export const lacksPostgres = bin === undefined;

/** A PostgreSQL server of our own on loopback, in a temporary folder. */
export async function startPostgres(settings = "-c fsync=off") {
  const folder = mkdtempSync(join(tmpdir(), "sp-pg-"));
  // It refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const data = join(folder, "data");
  const call = (program: string, ...args: string[]) =>
    execFileSync(join(bin, program), ["-D", data, ...args], { ...user, cwd: folder, env: {}, stdio: "pipe" });
  const port = await freePort();
  const options = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c max_connections=300 ${settings}`;
  const start = () => call("pg_ctl", "start", "-w", "-l", join(folder, "log"), "-o", options);
  const kill = () => call("pg_ctl", "stop", "-w", "-m", "immediate");
  call("initdb", "-U", "stillpass", "-A", "trust", "-E", "UTF8", "--no-sync");
  start();
  return {
    url: `postgres://stillpass@127.0.0.1:${port}`,
    data,
    start,
    kill,
    close() {
      kill();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
