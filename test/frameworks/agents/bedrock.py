"""boto3 on Converse. An even order's replies are streamed."""
import json

import boto3
from shop import INSTRUCTIONS, SCHEMA, TOOLS

client = boto3.client("bedrock-runtime")
specs = [{"name": name, "description": tool.__doc__, "inputSchema": {"json": SCHEMA}} for name, tool in TOOLS.items()]
SETTINGS = {
    "modelId": "us.amazon.nova-micro-v1:0",
    "system": [{"text": INSTRUCTIONS}],
    "toolConfig": {"tools": [{"toolSpec": spec} for spec in specs]},
}


def streamed(messages):
    use, text = None, ""
    for event in client.converse_stream(messages=messages, **SETTINGS)["stream"]:
        use = event.get("contentBlockStart", {}).get("start", {}).get("toolUse", use)
        delta = event.get("contentBlockDelta", {}).get("delta", {})
        text += delta.get("toolUse", {}).get("input", "") + delta.get("text", "")
    return [{"toolUse": {**use, "input": json.loads(text)}} if use else {"text": text}]


def whole(messages):
    return client.converse(messages=messages, **SETTINGS)["output"]["message"]["content"]


def answer(question):
    messages = [{"role": "user", "content": [{"text": question}]}]
    while True:
        content = (whole if int(question[-1]) % 2 else streamed)(messages)
        use = content[-1].get("toolUse")
        if not use:
            return content[-1]["text"]
        result = {"toolUseId": use["toolUseId"], "content": [{"text": TOOLS[use["name"]](**use["input"])}]}
        messages += [{"role": "assistant", "content": content}, {"role": "user", "content": [{"toolResult": result}]}]
