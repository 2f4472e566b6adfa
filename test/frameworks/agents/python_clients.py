"""The shop's agent on Pydantic AI and on Google's own client. A case's name chooses among them."""

from functools import cache

from google import genai
from pydantic_shop import get_order, refund, refund_agent

threads = {}
agent_on = cache(refund_agent)
gemini = genai.Client()
GEMINI = {"model": "gemini-2.5-flash", "config": {"tools": [get_order, refund]}}


async def drain(_, events):
    """With a handler of events, the model's replies are streamed."""
    async for _ in events:
        pass


async def on_pydantic(model, text, thread_id, **options):
    result = await agent_on(model).run(text, message_history=threads.get(thread_id), **options)
    threads[thread_id] = result.all_messages()
    return result.output


async def on_genai_streamed(text):
    async for chunk in await gemini.aio.models.generate_content_stream(contents=text, **GEMINI):
        yield chunk.text or ""


def answer(text, case_name, thread_id):
    return {
        "pydantic": lambda: on_pydantic("openai:gpt-5-mini", text, thread_id),
        "pydanticStreamed": lambda: on_pydantic("openai:gpt-5-mini", text, thread_id, event_stream_handler=drain),
        "pydanticGemini": lambda: on_pydantic("google:gemini-2.5-flash", text, thread_id),
        "genai": lambda: gemini.models.generate_content(contents=text, **GEMINI).text,
        "genaiStreamed": lambda: on_genai_streamed(text),
    }[case_name]()
