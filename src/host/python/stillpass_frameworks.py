"""
Makes a function of a framework's agent. A framework is imported only once one of its agents has been found.

Within an attempt, each keeps the conversation in its framework's own form, so that later turns see earlier tool calls.
"""
import json

from stillpass_values import Misuse


def is_file(value):
    return isinstance(value, dict) and {"name", "mediaType", "base64", "path"} <= value.keys()


def holds_file(value):
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return is_file(value) or any(map(holds_file, parts))


def as_text(value):
    if holds_file(value):
        raise Misuse("the model would get the case's file as base64 text. To attach it, wrap the agent in a function.")
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def chat_messages(history):
    sides = ("user", "input"), ("assistant", "output")
    return [{"role": role, "content": as_text(turn[side])} for turn in history for role, side in sides]


def from_langgraph(graph):
    from langchain_core.messages import BaseMessage

    threads = {}

    async def run(given, config, context):
        named = {"context": context} if context and getattr(graph, "context_schema", None) else {}
        if graph.checkpointer:
            try:
                await graph.checkpointer.aget_tuple(config)
            except NotImplementedError:
                # Such as SqliteSaver.
                return graph.invoke(given, config, **named)
        return await graph.ainvoke(given, config, **named)

    async def answer(input, history, context, thread_id):
        given = input
        if not isinstance(input, dict) or is_file(input):
            if "messages" not in graph.channels:
                raise Misuse("the graph's state has no `messages`. Give the case's input as an object with the state's fields.")
            earlier = threads.get(thread_id, chat_messages(history))
            given = {"messages": [*earlier, {"role": "user", "content": as_text(input)}]}
        state = await run(given, {"configurable": {**context, "thread_id": thread_id}}, context)
        if not isinstance(state, dict):
            return state
        if state.get("__interrupt__"):
            raise Misuse("the graph paused at an interrupt. To resume it, wrap the graph in a function.")
        messages = state.get("messages") or []
        threads.clear()
        threads[thread_id] = [] if graph.checkpointer else messages
        if state.get("structured_response") is not None:
            return state["structured_response"]
        if not messages:
            return state
        last = messages[-1]
        if isinstance(last, BaseMessage):
            role, content = last.type, last.content
        else:
            role, content = (last.get("role"), last.get("content")) if isinstance(last, dict) else (None, last)
        if role in ("human", "user"):
            raise Misuse("the graph added no message. To answer with another field, wrap the graph in a function.")
        if not isinstance(content, list):
            return content
        return "".join(part if isinstance(part, str) else part["text"] for part in content if is_text(part))

    return answer


def is_text(part):
    return isinstance(part, str) or part.get("type") == "text"


def from_openai_agents(agent):
    from agents import RunConfig, Runner

    threads = {}

    async def answer(input, history, context, thread_id):
        speaker, earlier = threads.get(thread_id, (agent, chat_messages(history)))
        items = [*earlier, {"role": "user", "content": as_text(input)}]
        # The SDK would export each attempt to OpenAI's dashboard.
        result = await Runner.run(speaker, items, context=context or None, run_config=RunConfig(tracing_disabled=True))
        if getattr(result, "interruptions", None):
            raise Misuse("the agent paused for a tool's approval. To give it, wrap the agent in a function.")
        threads.clear()
        threads[thread_id] = result.last_agent, result.to_input_list()
        return result.final_output

    return answer


def from_pydantic_ai(agent):
    from pydantic import PydanticUserError, TypeAdapter, ValidationError
    from pydantic_ai import DeferredToolRequests
    from pydantic_ai.messages import ModelRequest, ModelResponse, TextPart, UserPromptPart

    threads = {}

    def deps_from(context):
        if agent.deps_type in (object, type(None)):
            return context or None
        try:
            return TypeAdapter(agent.deps_type).validate_python(context)
        except (PydanticUserError, ValidationError) as error:
            problems = error.errors() if isinstance(error, ValidationError) else []
            cause = "; ".join(f"{'.'.join(map(str, one['loc'])) or 'context'}: {one['msg']}" for one in problems)
            raise Misuse(
                f"the agent's deps cannot be made from the case's context ({cause or 'they hold more than data'}). "
                "Give their fields under `context`, or wrap the agent in a function that makes them."
            ) from None

    async def messages_from(history, deps):
        messages = []
        for turn in history:
            # Given a history, the agent adds no system prompt of its own.
            opening = [] if messages else await agent.system_prompt_parts(deps=deps)
            messages.append(ModelRequest(parts=[*opening, UserPromptPart(as_text(turn["input"]))]))
            messages.append(ModelResponse(parts=[TextPart(as_text(turn["output"]))]))
        return messages

    async def answer(input, history, context, thread_id):
        deps = deps_from(context)
        earlier = threads.get(thread_id) or await messages_from(history, deps)
        result = await agent.run(as_text(input), deps=deps, message_history=earlier or None)
        if isinstance(result.output, DeferredToolRequests):
            raise Misuse("the agent paused for a tool's approval or result. To give it, wrap the agent in a function.")
        threads.clear()
        threads[thread_id] = result.all_messages()
        return result.output

    return answer


def uncompiled(_graph):
    raise Misuse("it is a graph that has not been compiled. Export what its compile() returns.")


# By the package and the name of a class that the agent's own class derives from.
ADAPTERS = {
    ("langgraph", "Pregel"): from_langgraph,
    ("langgraph", "StateGraph"): uncompiled,
    ("agents", "Agent"): from_openai_agents,
    ("pydantic_ai", "AbstractAgent"): from_pydantic_ai,
}


def adapter_for(value):
    classes = [(kind.__module__.split(".")[0], kind.__name__) for kind in type(value).__mro__]
    return next((ADAPTERS[one] for one in classes if one in ADAPTERS), None)
