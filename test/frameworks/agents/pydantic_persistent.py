"""A JSON line in, a JSON line out. The argument is a model, such as google:gemini-2.5-flash."""

import json
import sys

from pydantic_shop import refund_agent

agent = refund_agent(sys.argv[1])
threads = {}
print(json.dumps({"ready": True}), flush=True)

for line in sys.stdin:
    turn = json.loads(line)
    result = agent.run_sync(turn["input"], message_history=threads.get(turn["threadId"]))
    threads[turn["threadId"]] = result.all_messages()
    print(json.dumps({"id": turn["id"], "output": result.output}), flush=True)
