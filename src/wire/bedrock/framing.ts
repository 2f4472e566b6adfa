export const AWS_EVENT_STREAM = "application/vnd.amazon.eventstream";

/** AWS's codec loads with the first stream that needs it. */
export const loadAwsFraming = (): Promise<typeof import("./event-stream.js")> => import("./event-stream.js");
