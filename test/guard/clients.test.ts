/** Each language's guard in a real program, against a runner that the test plays. */
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createSecureServer } from "node:http2";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { MODEL_REQUESTS } from "../../src/wire/model-requests.js";
import { hasPython, inPython } from "../frameworks/support.js";
import { rawServer } from "../gateway/support.js";
import { onTestFinished } from "../support/overlapping.js";
import { project, repository } from "../support/project.js";

async function guarded(command: string[], runnerStatus: number, variables = {}) {
  const { dir, home } = project({});
  const [key, cert] = [join(dir, "key.pem"), join(dir, "cert.pem")];
  const making = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test";
  const names = ["-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync("openssl", [...making.split(" "), ...names, "-keyout", key, "-out", cert], { stdio: "ignore" });

  const served: string[] = [];
  const plain = await rawServer();
  // A request that is cut off before its body never ends.
  plain.server.removeAllListeners("request").on("request", serve);
  const secure = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert), allowHTTP1: true }, serve);
  async function serve(request, response) {
    const body = await text(request).catch(() => undefined);
    if (body === undefined || (request.method === "POST" && body === "")) return;
    served.push(request.url);
    response.end("{}");
  }
  onTestFinished(() => void secure.close());
  await once(secure.listen(0, "127.0.0.1"), "listening");
  const runner = await rawServer((_, response) => response.writeHead(runnerStatus).end("refused"));

  const env = {
    ...{ HOME: home, PLAIN: plain.url, SECURE: `https://127.0.0.1:${secure.address().port}` },
    ...{ NODE_EXTRA_CA_CERTS: cert, SSL_CERT_FILE: cert, REQUESTS_CA_BUNDLE: cert },
    NODE_OPTIONS: `--require ${JSON.stringify(join(repository, "dist/guard.cjs"))}`,
    PYTHONPATH: join(repository, "dist/python/site"),
    STILLPASS_GUARD: `${runner.url}/secret/.guard`,
    STILLPASS_GUARD_RULES: JSON.stringify(MODEL_REQUESTS),
    STILLPASS_ORIGIN: "a1,,",
    ...variables,
  };
  const cwd = join(import.meta.dirname, "clients");
  const { stdout } = await promisify(execFile)(command[0], command.slice(1), { env, cwd });
  const reports = runner.requests.map(({ body }) => JSON.parse(body));
  return { endings: Object.entries<string>(JSON.parse(stdout)), served, reports, env };
}

const PROGRAMS = [
  ["Node", [process.execPath, "clients.mjs"], {}],
  ["Python (needs test/frameworks/.venv)", ["python", "clients.py"], inPython],
] as const;

test.for(PROGRAMS)("%s: a refused model call never arrives", async ([, command, variables], { skip }) => {
  skip(variables === inPython && !hasPython);
  const { endings, served } = await guarded([...command], 403, variables);
  for (const [name, ending] of endings)
    expect([name, ending]).toEqual([name, name.startsWith("own") ? "sent" : "Stillpass: refused"]);
  expect(served).toHaveLength(endings.filter(([name]) => name.startsWith("own")).length);
});

test.for(PROGRAMS)("%s: an allowed model call is reported, and arrives", async ([, command, variables], { skip }) => {
  skip(variables === inPython && !hasPython);
  const { endings, served, reports, env } = await guarded([...command], 200, variables);
  expect(endings.filter(([, ending]) => ending !== "sent")).toEqual([]);
  expect(served).toHaveLength(endings.length);
  expect(reports).toHaveLength(endings.filter(([name]) => !name.startsWith("own")).length);
  expect(reports.slice(0, 2)).toEqual([
    { address: `${env.PLAIN}/v1/chat/completions`, hasPlaceholderKey: false, origin: "a1,," },
    { address: `${env.SECURE}/v1/messages`, hasPlaceholderKey: false, origin: "a1,," },
  ]);
});

test.skipIf(!hasPython)(
  "Python's clients keep loopback off the system's proxy (needs test/frameworks/.venv)",
  async () => {
    const [proxy, gateway] = [await rawServer(), await rawServer()];
    // As on macOS, where the system's settings count when no variable names a proxy.
    const program = `import urllib.request as u
u.getproxies = lambda: u.getproxies_environment() or {"http": "${proxy.url}"}
import httpx2, requests
for post in u.urlopen, requests.post, httpx2.post:
    for url in "${gateway.url}/secret/openai", "http://localhost:1/own":
        post(url)
print("{}")`;
    await guarded(["python", "-c", program], 200, inPython);
    expect(gateway.requests.map(({ url }) => url)).toEqual(Array(3).fill("/secret/openai"));
    expect(proxy.requests.map(({ url }) => url)).toEqual(Array(3).fill("http://localhost:1/own"));
  },
);
