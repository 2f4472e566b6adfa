import json

import litellm
from shop import get_order, refund

litellm.telemetry = False
litellm.disable_hf_tokenizer_download = True

TOOLS = {"get_order": get_order, "refund": refund}
SCHEMA = {"type": "object", "properties": {"order_id": {"type": "string"}}, "required": ["order_id"]}
SPECS = [{"type": "function", "function": {"name": name, "parameters": SCHEMA}} for name in TOOLS]


def run_tools(messages, response):
    """Adds the reply and its tools' results to the messages. Returns whether it called any."""
    message = response.choices[0].message
    messages.append(message)
    for call in message.tool_calls or []:
        result = TOOLS[call.function.name](**json.loads(call.function.arguments))
        messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return bool(message.tool_calls)


def openai(question):
    messages = [{"role": "user", "content": question}]
    while run_tools(messages, litellm.completion("openai/gpt-5-mini", messages, tools=SPECS)):
        pass
    return messages[-1].content


async def stream(model, question):
    messages = [{"role": "user", "content": question}]
    while True:
        chunks = [chunk async for chunk in await litellm.acompletion(model, messages, tools=SPECS, stream=True)]
        if not run_tools(messages, litellm.stream_chunk_builder(chunks)):
            return messages[-1].content


async def openai_stream(question):
    return await stream("openai/gpt-5-mini", question)


async def anthropic_stream(question):
    return await stream("anthropic/claude-haiku-4-5", question)


async def gemini_stream(question):
    return await stream("gemini/gemini-2.5-flash", question)
