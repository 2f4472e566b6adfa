"""Python values as JSON: plain for answers and traces, and with their types for a replay."""
import dataclasses
import importlib
import json
from base64 import b64decode, b64encode
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import reduce
from pathlib import Path, PurePath
from uuid import UUID


class Misuse(Exception):
    """A fault in how the user's function is named or written, which needs no traceback."""


class NotData(Exception):
    """Its message is the name of a type that JSON cannot hold."""


def as_json(value):
    """For the `default` of `json.dumps`."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.name[0] != "_"}
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, (date, time, timedelta, Decimal, PurePath, UUID)):
        return str(value)
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=repr)
    raise NotData(type(value).__name__)


def to_json(value, default=as_json):
    # JSON has no NaN.
    return json.loads(json.dumps(value, default=default), parse_constant=lambda _: None)


def plain(value):
    """Tracing must never break the code that it traces. An object's `repr` may hold its address, so it is not used."""

    def lenient(part):
        try:
            return as_json(part)
        except Exception:
            return f"[{type(part).__name__}]"

    try:
        return to_json(value, lenient)
    except Exception as error:
        return f"[not JSON: {error}]"


# The types that are kept as text, with how to write and read each. JavaScript would turn 20.0 into 20.
AS_TEXT = {
    "float": (float, repr, float),
    "bytes": (bytes, lambda value: b64encode(value).decode(), b64decode),
    "datetime": (datetime, datetime.isoformat, datetime.fromisoformat),
    "date": (date, date.isoformat, date.fromisoformat),
    "time": (time, time.isoformat, time.fromisoformat),
    "timedelta": (timedelta, lambda value: str(value // timedelta.resolution), lambda text: int(text) * timedelta.resolution),
    "Decimal": (Decimal, str, Decimal),
    "UUID": (UUID, str, UUID),
    "Path": (type(Path()), str, Path),
}
COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}


def typed(value):
    """What JSON would change is written as {"$": its type, "value": ...}."""
    kind = type(value)
    if value is None or kind in (str, int, bool) or (kind is float and 0 < value % 1 < 1):
        return value
    if kind is list:
        return [typed(item) for item in value]
    if isinstance(value, dict):
        # JavaScript would move the keys that are numbers to the front.
        if all(type(key) is str and key != "$" and not key.isdigit() for key in value):
            return {key: typed(item) for key, item in value.items()}
        return {"$": "dict", "value": [[typed(key), typed(item)] for key, item in value.items()]}
    if kind in COLLECTIONS.values():
        return {"$": kind.__name__, "value": [typed(item) for item in (value if kind is tuple else as_json(value))]}
    for tag, (known, write, _) in AS_TEXT.items():
        if kind is known:
            return {"$": tag, "value": write(value)}
    return typed_instance(value)


def typed_instance(value):
    name = name_of(type(value))
    if "<" in name or "[" in name:
        raise NotData(type(value).__name__)
    if isinstance(value, Enum):
        return {"$": "enum", "class": name, "value": typed(value.value)}
    if hasattr(value, "model_construct"):
        fields = {**vars(value), **(value.model_extra or {})}
        return {"$": "model", "class": name, "value": typed(fields), "set": sorted(value.model_fields_set)}
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {"$": "dataclass", "class": name, "value": typed(fields)}
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return {"$": "namedtuple", "class": name, "value": typed(list(value))}
    raise NotData(type(value).__name__)


def restored(kept):
    if isinstance(kept, list):
        return [restored(item) for item in kept]
    if not isinstance(kept, dict):
        return kept
    if "$" not in kept:
        return {key: restored(item) for key, item in kept.items()}
    tag, value = kept["$"], restored(kept["value"])
    if tag in AS_TEXT:
        return AS_TEXT[tag][2](value)
    if tag == "dict" or tag in COLLECTIONS:
        return COLLECTIONS.get(tag, dict)(value)
    kind = class_named(kept["class"])
    if tag == "enum" and issubclass(kind, Enum):
        return kind(value)
    if tag == "model":
        return kind.model_construct(set(kept["set"]), **value)
    if tag == "namedtuple":
        return kind._make(value)
    instance = object.__new__(kind)
    for name, field in value.items():
        object.__setattr__(instance, name, field)
    return instance


def name_of(kind):
    return f"{kind.__module__}:{kind.__qualname__}"


def class_named(name):
    module, _, path = name.partition(":")
    return reduce(getattr, path.split("."), importlib.import_module(module))


def kept_result(value):
    try:
        result, python = plain(value), typed(value)
    except NotData as error:
        return {"lost": f"an object of type {error}"}
    except RecursionError:
        return {"lost": "a value that holds itself"}
    return {"result": result} if python == result else {"result": result, "python": python}


def kept_error(error):
    """Agents and frameworks tell errors apart by their class, and read their attributes."""

    def data(value):
        try:
            return typed(value)
        except (NotData, RecursionError):
            return plain(value)

    python = {
        "classes": [name_of(kind) for kind in type(error).__mro__ if issubclass(kind, BaseException)],
        "args": [data(value) for value in error.args],
        "attributes": {name: data(value) for name, value in vars(error).items()},
    }
    return {"error": {"name": type(error).__name__, "message": str(error)}, "python": python}


def restored_error(error, python):
    """It has the nearest class that can be made without its `__init__`, and reads as the recorded one did."""
    for name in python["classes"] if python else []:
        try:
            kind, args = class_named(name), restored(python["args"])
            if not issubclass(kind, BaseException):
                continue
            members = {"__str__": lambda _: error["message"], "__module__": kind.__module__}
            for candidate in kind, type(error["name"], (kind,), members):
                made = candidate.__new__(candidate, *args)
                made.args = tuple(args)
                vars(made).update(restored(python["attributes"]))
                if (type(made).__name__, str(made)) == (error["name"], error["message"]):
                    return made
        except Exception:
            continue
    return RuntimeError(error["message"])
