/** Writes OTLP's protobuf field by field, from the numbers in its .proto files. */
import protobuf from "protobufjs/minimal.js";

const nested = (writer, field: number, write: () => void) => {
  writer.uint32((field << 3) | 2).fork();
  write();
  writer.ldelim();
};

function attributes(writer, field: number, pairs) {
  for (const { key, value } of pairs) {
    nested(writer, field, () => {
      writer.uint32(10).string(key);
      nested(writer, 2, () =>
        value.intValue ? writer.uint32(24).int64(value.intValue) : writer.uint32(10).string(value.stringValue),
      );
    });
  }
}

export function inProtobuf({ resourceSpans }): Uint8Array {
  const writer = protobuf.Writer.create();
  const writeSpan = (span) => {
    for (const [tag, id] of [
      [10, span.traceId],
      [18, span.spanId],
      [34, span.parentSpanId],
    ])
      writer.uint32(tag).bytes(Buffer.from(id, "hex"));
    writer.uint32(42).string(span.name).uint32(48).int32(1);
    writer.uint32(57).fixed64(span.startTimeUnixNano).uint32(65).fixed64(span.endTimeUnixNano);
    attributes(writer, 9, span.attributes);
  };
  for (const { resource, scopeSpans } of resourceSpans) {
    nested(writer, 1, () => {
      nested(writer, 1, () => attributes(writer, 1, resource.attributes));
      nested(writer, 2, () => {
        for (const span of scopeSpans[0].spans) nested(writer, 2, () => writeSpan(span));
      });
    });
  }
  return writer.finish();
}

export function logsInProtobuf(records): Uint8Array {
  const writer = protobuf.Writer.create();
  const writeRecord = (record) => {
    writer.uint32(9).fixed64(record.timeUnixNano);
    attributes(writer, 6, record.attributes);
    writer.uint32(74).bytes(Buffer.from(record.traceId, "hex")).uint32(82).bytes(Buffer.from(record.spanId, "hex"));
  };
  nested(writer, 1, () =>
    nested(writer, 2, () => {
      for (const record of records) nested(writer, 2, () => writeRecord(record));
    }),
  );
  return writer.finish();
}
