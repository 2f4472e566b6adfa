"""Makes one request with each of Python's usual clients, and prints how each ended."""
import asyncio
import json
import os
import urllib.request

import httpx2
import requests
from websockets.sync.client import connect

PLAIN, SECURE = os.environ["PLAIN"], os.environ["SECURE"]
OLLAMA = {"messages": [{"role": "user", "content": "Hi"}], "model": "llama"}


async def by_async_httpx(url):
    async with httpx2.AsyncClient() as client:
        await client.post(url, json={})


def by_websocket(url):
    try:
        connect(url, open_timeout=5)
    except Exception as error:
        # The server is no WebSocket server.
        if "HTTP 200" not in str(error):
            raise error.__cause__ or error


clients = {
    "own api": lambda: requests.post(PLAIN + "/tickets/7/messages", json={"contents": "Hi"}),
    "own chat": lambda: httpx2.post(PLAIN + "/api/chat", json={"messages": []}),
    "urllib": lambda: urllib.request.urlopen(PLAIN + "/v1/chat/completions?key=own", b"{}"),
    "requests": lambda: requests.post(SECURE + "/v1/messages", json={}, headers={"anthropic-version": "1"}),
    "httpx": lambda: httpx2.post(PLAIN + "/api/chat", json=OLLAMA),
    "asyncio with tls": lambda: asyncio.run(by_async_httpx(SECURE + "/model/claude/converse")),
    "websocket": lambda: by_websocket(PLAIN.replace("http", "ws") + "/v1/realtime?model=m"),
}
endings = {}
for name, call in clients.items():
    try:
        call()
        endings[name] = "sent"
    except Exception as error:
        endings[name] = str(error)
print(json.dumps(endings))
