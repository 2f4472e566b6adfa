/** An agent signs its call for the gateway's address, and the gateway may change the body. So the call is signed anew. */
import { Sha256 } from "@smithy/core/checksum";
import { SignatureV4 } from "@smithy/signature-v4";
import type { Masker } from "../../base/mask.js";
import { messageOf } from "../../base/text.js";
import type { Variables } from "../../base/variables.js";
import { BEARER_VARIABLE, bedrockAddress, REGION, regionOfCall, signatureScope } from "../../suite/models/aws.js";
import { PLACEHOLDER_PREFIX } from "../../suite/models/providers.js";
import type { GatewayRequest, HeaderMap } from "../messages.js";
import { LOOPBACK } from "../transport.js";
import { AwsIdentity } from "./identity.js";

const SIGNATURE_HEADERS = ["authorization", "x-amz-date", "x-amz-security-token", "x-amz-content-sha256"];
/** The Python guard sets it where boto3 would have refused plain HTTP, so that the rule holds for the real token. */
const NEEDS_TLS = "x-stillpass-needs-tls";
const NO_TLS = "boto3 sends a bearer token only over TLS, and Bedrock's base URL is plain HTTP. Use an https URL.";
/** Still in a call when no token is set. Another provider's placeholder is no request to sign the call. */
const UNSET_TOKEN = PLACEHOLDER_PREFIX + BEARER_VARIABLE;
const NO_REGION = "Stillpass cannot tell the AWS region. Set AWS_REGION.";
const WAY_OUT = "Give Stillpass the agent's credentials, in the shell or in one of the config's environments";

export class AwsSigner {
  readonly #identity: AwsIdentity;
  readonly #masker: Masker;

  constructor(env: Variables, masker: Masker) {
    this.#identity = new AwsIdentity(env);
    this.#masker = masker;
  }

  /** Where the call goes and with which headers, or why it cannot be made. A bearer token passes as it is. */
  async authorize(
    { upstream, method, path, body }: Pick<GatewayRequest, "upstream" | "method" | "path" | "body">,
    { [NEEDS_TLS]: needsTls, ...given }: HeaderMap,
  ): Promise<{ base: URL; headers: HeaderMap } | { problem: string }> {
    const scope = signatureScope(given.authorization);
    const hasToken = !scope && given.authorization !== undefined && !given.authorization.includes(UNSET_TOKEN);
    const isExposed = upstream.base.protocol === "http:" && !LOOPBACK.test(upstream.base.hostname);
    if (hasToken && needsTls && isExposed) return { problem: NO_TLS };
    if (hasToken && !upstream.aws?.isRegional) return { base: upstream.base, headers: given };
    const region = regionOfCall(upstream.aws, given) ?? (await this.#identity.profileRegion());
    if (region === undefined || !REGION.test(region)) return { problem: NO_REGION };
    const base = upstream.aws?.isRegional ? new URL(bedrockAddress(region)) : upstream.base;
    if (hasToken) return { base, headers: given };

    const credentials = await this.#identity.credentials(scope?.keyId).catch(messageOf);
    if (typeof credentials === "string")
      return { problem: `Stillpass found no AWS credentials to sign the call with (${credentials}). ${WAY_OUT}.` };
    if (scope && !this.#identity.mayBeSame(scope.keyId, credentials))
      return { problem: `the agent signed with another access key than the one that Stillpass found. ${WAY_OUT}.` };
    for (const secret of [credentials.secretAccessKey, credentials.sessionToken]) if (secret) this.#masker.add(secret);

    const kept = Object.fromEntries(Object.entries(given).filter(([name]) => !SIGNATURE_HEADERS.includes(name)));
    // A proxy may change any other header.
    const signed = Object.entries(kept).filter(([name]) => /^(content-type$|x-amz)/.test(name));
    const [route = "", search] = path.split("?");
    const parameters = new URLSearchParams(search);
    const signer = new SignatureV4({ service: "bedrock", region, credentials, sha256: Sha256 });
    const { headers } = await signer.sign({
      method,
      protocol: base.protocol,
      hostname: base.hostname,
      path: route,
      query: Object.fromEntries([...parameters.keys()].map((name) => [name, parameters.getAll(name)])),
      headers: { ...Object.fromEntries(signed), host: base.host },
      body,
    });
    return { base, headers: { ...kept, ...headers } };
  }
}
