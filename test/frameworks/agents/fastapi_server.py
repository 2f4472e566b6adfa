"""A FastAPI server that streams its answer in events of its own form."""
import json

from fastapi import FastAPI
from fastapi.responses import StreamingResponse
from pydantic_ai import Agent
from shop import INSTRUCTIONS, TOOLS

agent = Agent("openai-chat:gpt-5-mini", instructions=INSTRUCTIONS, tools=list(TOOLS.values()))
app = FastAPI()


@app.post("/chat")
async def chat(body: dict):
    async def events():
        async with agent.run_stream(body["input"]) as result:
            async for token in result.stream_text(delta=True, debounce_by=None):
                yield f"data: {json.dumps({'token': token})}\n\n"

    return StreamingResponse(events(), media_type="text/event-stream")
