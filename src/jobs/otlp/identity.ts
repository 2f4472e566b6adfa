/** What a span, or its resource, says of whose job it is. */
import { NAMES, nameOf, readLabels } from "../about.js";
import { firstOf } from "./attributes.js";
import type { Attributes, Span } from "./span.js";

/** The AI SDK lets its callers add attributes under this prefix only. */
const METADATA = "ai.telemetry.metadata.";
const ASSOCIATION = "traceloop.association.properties.";

const USUAL = Object.entries({
  agent: ["gen_ai.agent.name", "agent.name", "ai.telemetry.functionId", "gen_ai.workflow.name", "graph.node.id"],
  service: ["service.name"],
  version: ["gen_ai.agent.version", "service.version"],
  tenant: ["tenant.id", `${METADATA}tenantId`, `${ASSOCIATION}tenant_id`],
  thread: [
    "gen_ai.conversation.id",
    "session.id",
    `${METADATA}threadId`,
    `${METADATA}sessionId`,
    `${ASSOCIATION}session_id`,
  ],
  subject: [
    "user.id",
    "enduser.id",
    "enduser.pseudo.id",
    `${METADATA}userId`,
    `${ASSOCIATION}user_id`,
    "langfuse.user.id",
    "user.hash",
    "user.email",
    "user.name",
  ],
});
const ours = (name: string): string[] => [`stillpass.${name}`, `${METADATA}stillpass.${name}`];
const TOLD = NAMES.map((name): [string, string[]] => [name, ours(name)]);
const [LEVEL, COMPARTMENTS] = [ours("level"), ours("compartments")];

export function identityOf(attributes: Attributes): Pick<Span, "told" | "names" | "labels"> {
  const read = (table: [string, string[]][]): Record<string, string> | undefined => {
    let names: Record<string, string> | undefined;
    for (const [field, keys] of table) {
      const name = nameOf(firstOf(attributes, keys));
      if (name === undefined || (field === "service" && name.startsWith("unknown_service"))) continue;
      names ??= {};
      names[field] = name;
    }
    return names;
  };
  const [level, compartments] = [firstOf(attributes, LEVEL), firstOf(attributes, COMPARTMENTS)];
  const isLabelled = level !== undefined || compartments !== undefined;
  return {
    told: read(TOLD),
    names: read(USUAL),
    labels: isLabelled ? readLabels({ level, compartments }) : undefined,
  };
}
