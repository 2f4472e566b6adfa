import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { freePort } from "./http.js";
import { repository } from "./project.js";

const folders = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"];
const [nginx, openssl] = ["nginx", "openssl"].map((name) => folders.map((one) => join(one, name)).find(existsSync));

/** For `test.skipIf`. */
export const lacksNginx = !nginx || !openssl;

/** The manual's own proxy, on loopback with a certificate made for it. Only its addresses and files differ. */
export async function startTlsProxy(upstream: string) {
  const folder = mkdtempSync(join(tmpdir(), "sp-nginx-"));
  const options = { cwd: folder, env: {} };
  const keyOptions = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "evals.key"];
  const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"];
  execFileSync(openssl, ["req", "-x509", ...keyOptions, ...subject, "-out", "evals.pem"], {
    ...options,
    stdio: "pipe",
  });

  const port = await freePort();
  let server = /```nginx\n(.*?)```/s.exec(readFileSync(join(repository, "docs/guides/team.md"), "utf8"))[1];
  for (const [manual, ours] of [
    ["listen 443", `listen 127.0.0.1:${port}`],
    ["evals.example.com", "localhost"],
    ["/etc/ssl", folder],
    ["http://127.0.0.1:4318", upstream],
  ]) {
    expect(server).toContain(manual);
    server = server.replaceAll(manual, ours);
  }
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${use};`);
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {}\nhttp { access_log off; ${temporary.join(" ")}\n${server}}`,
  );
  const child = spawn(nginx, ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { ...options, stdio: "inherit" });
  const ended = once(child, "exit");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await ended;
    rmSync(folder, { recursive: true, force: true });
  });
  const connects = async () => {
    const socket = connect(port, "127.0.0.1");
    return once(socket, "connect").then(
      () => Boolean(socket.destroy()),
      () => false,
    );
  };
  await expect.poll(connects, { timeout: 20_000, interval: 20 }).toBe(true);
  return { origin: `https://localhost:${port}`, certificate: readFileSync(join(folder, "evals.pem"), "utf8") };
}
