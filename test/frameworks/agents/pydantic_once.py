"""Input on stdin, answer on stdout. The argument is a model, such as openai:gpt-5-mini."""

import sys

from pydantic_shop import refund_agent

print(refund_agent(sys.argv[1]).run_sync(sys.stdin.read()).output)
