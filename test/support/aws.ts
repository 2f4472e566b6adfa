/** A stand-in for Bedrock that checks signatures with aws4, which shares no code with the signer. */
import { hash } from "node:crypto";
import { request } from "node:http";
import { buffer } from "node:stream/consumers";
import aws4 from "aws4";
import { listenOnLoopback } from "../../src/base/loopback-server.js";
import { onTestFinished } from "./overlapping.js";

export const AWS_KEYS = {
  AWS_ACCESS_KEY_ID: "AKIADUMMYDUMMYDUMMY1",
  AWS_SECRET_ACCESS_KEY: "dummy/secret+key0123456789",
};

/** For every AWS client, and for the gateway's own look-up of credentials. */
export const AWS_OFFLINE = { AWS_EC2_METADATA_DISABLED: "true" };

function signedFor({ method, url, headers }, body: Buffer) {
  const [, accessKeyId, region, service, names] =
    /Credential=(\w+)\/\d+\/([\w-]+)\/(\w+)\/aws4_request, SignedHeaders=([^,]+)/.exec(headers.authorization) ?? [];
  if (accessKeyId !== AWS_KEYS.AWS_ACCESS_KEY_ID || service !== "bedrock" || !names.includes("host")) return undefined;
  // The hash is that of the body which arrived, whatever the header claims.
  const { "x-amz-content-sha256": claimed, ...signed } = Object.fromEntries(
    names.split(";").map((name) => [name, headers[name]]),
  );
  if (claimed) signed["x-amz-content-sha256"] = hash("sha256", body);
  const signer = new aws4.RequestSigner(
    { method, path: url, host: headers.host, headers: signed, body, service, region, doNotModifyHeaders: true },
    { accessKeyId, secretAccessKey: AWS_KEYS.AWS_SECRET_ACCESS_KEY },
  );
  signer.datetime = headers["x-amz-date"];
  return signer.sign().headers.Authorization === headers.authorization ? region : undefined;
}

/** Passes the calls that are signed rightly, or hold the token, on to the scripted model at `modelUrl`. */
export async function bedrockStandIn(modelUrl: string, token = "no token") {
  const admitted: string[] = [];
  const server = await listenOnLoopback(async (incoming, response) => {
    const body = await buffer(incoming);
    const { method, url, headers } = incoming;
    const how = headers.authorization === `Bearer ${token}` ? "token" : signedFor(incoming as never, body);
    if (!how) {
      response.writeHead(403, { "x-amzn-errortype": "InvalidSignatureException:http://internal/" });
      return response.end('{"message":"The request signature we calculated does not match."}');
    }
    admitted.push(how);
    request(modelUrl + url, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    )
      .on("error", () => response.destroy())
      .end(body);
  });
  onTestFinished(() => server.close());
  const env = { ...AWS_OFFLINE, AWS_ENDPOINT_URL_BEDROCK_RUNTIME: server.origin, AWS_BEARER_TOKEN_BEDROCK: undefined };
  return { env, admitted };
}
