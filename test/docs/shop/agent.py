import json, os, sys, urllib.request

PARAMETERS = {"type": "object", "properties": {"orderId": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": name, "parameters": PARAMETERS}} for name in ("get_order", "refund")]


def answer(question, history=()):
    messages = [{"role": "system", "content": open("prompt.md").read()}, {"role": "user", "content": question}]
    while True:
        request = urllib.request.Request(
            os.environ["OPENAI_BASE_URL"] + "/chat/completions",
            json.dumps({"model": "gpt-6-luna", "messages": messages, "tools": TOOLS}).encode(),
            {"authorization": "Bearer " + os.environ["OPENAI_API_KEY"], "content-type": "application/json"},
        )
        message = json.load(urllib.request.urlopen(request))["choices"][0]["message"]
        if not message.get("tool_calls"):
            return message["content"]
        messages.append(message)
        messages += [{"role": "tool", "tool_call_id": call["id"], "content": "ok"} for call in message["tool_calls"]]


if __name__ == "__main__":
    print(answer(sys.stdin.read()))
