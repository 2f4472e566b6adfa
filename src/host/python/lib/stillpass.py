"""Stillpass's `traced` decorator. This file has no dependencies, so commit a copy of it with your agent.

Outside a Stillpass run, `traced` returns your function unchanged.
"""
import importlib
import os
import sys
from typing import Any, Callable, Literal, Optional, TypeVar, overload

__all__ = ["traced"]

Function = TypeVar("Function", bound=Callable[..., Any])
Kind = Literal["tool", "retrieval", "guardrail", "undo", "step"]


@overload
def traced(name: Function, *, kind: Kind = ..., replay: bool = ...) -> Function: ...
@overload
def traced(name: str, function: Function, *, kind: Kind = ..., replay: bool = ...) -> Function: ...
@overload
def traced(name: Optional[str] = ..., *, kind: Kind = ..., replay: bool = ...) -> Callable[[Function], Function]: ...


def traced(name: Any = None, function: Any = None, *, kind: Kind = "tool", replay: bool = True) -> Any:
    """Puts each call of a function in the attempt's trace. A shadow run stubs it, and a replay answers in its place.

    Write `@traced` directly above the `def`, below a framework's own decorator.

    Args:
        name: The name that the model knows the tool by. Default: the function's.
        function: The function, where `traced` is called rather than used as a decorator.
        kind: What kind of step it is.
        replay: `False` runs it in a replay too.
    """
    if not (name is None or isinstance(name, str)):
        name, function = None, name

    def decorate(function: Any) -> Any:
        if "STILLPASS_TRACER" not in os.environ:
            return function
        folder = os.path.join(os.environ["STILLPASS_DIST"], "python")
        if folder not in sys.path:
            sys.path.append(folder)
        return importlib.import_module("stillpass_tracer").wrap(function, name, kind, replay)

    return decorate if function is None else decorate(function)
