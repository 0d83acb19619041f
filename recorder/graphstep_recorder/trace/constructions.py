"""Where each cell, layer, loss and optimizer was constructed, and with which arguments."""
import inspect
import os
import sys
import weakref
from types import FrameType
from typing import Any, Iterator, Optional

from graphstep_recorder.files import is_interpreters, is_ours
from graphstep_recorder.trace.values import UNNAMED_TEXT, Description, Framework, constructions, describe_plain, label_of

MOST_ITEMS = 64
DEEPEST_SETTING = 3


def note_construction(made: object, framework: Framework, role: Optional[str] = None) -> None:
    """Call this while the constructor of a base class runs. The role is `optimizer`, `loss` or None."""
    fields: dict[str, Any] = {"role": role} if role else {}
    for frame in callers():
        code = frame.f_code
        is_users = not (framework.owns(code.co_filename) or is_ours(code.co_filename) or is_interpreters(code.co_filename))
        if code.co_name == "__init__" and code.co_argcount and frame.f_locals.get(code.co_varnames[0]) is made:
            # The outermost constructor has the names that its caller used.
            given = {name: setting(value, framework, keeps_text=not is_users) for name, value in arguments_of(frame)}
            fields["settings"] = {**fields.get("settings", {}), **given} if is_users else given
        elif is_users:
            fields["madeAt"] = {"file": os.path.abspath(code.co_filename), "line": frame.f_lineno}
            break
    if id(made) not in constructions:
        weakref.finalize(made, constructions.pop, id(made), None).atexit = False
    constructions[id(made)] = fields


def callers() -> Iterator[FrameType]:
    frame: Optional[FrameType] = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def arguments_of(frame: FrameType) -> list[tuple[str, Any]]:
    names, rest, keywords, values = inspect.getargvalues(frame)
    named = [(name, values[name]) for name in [*names[1:], rest] if name in values and (name != rest or values[name])]
    return [*named, *values.get(keywords or "", {}).items()]


def setting(value: Any, framework: Framework, keeps_text: bool, depth: int = 0) -> Description:
    """It holds on to nothing, and reads no tensor."""
    kind = type(value)
    if kind is str and not keeps_text:
        return UNNAMED_TEXT
    plain = describe_plain(value)
    if value is None or plain is not None:
        return plain
    if kind.__module__ == "numpy" and kind.__name__ != "ndarray" and hasattr(value, "item"):
        return describe_plain(value.item())
    if kind.__name__ in ("Float", "Int", "BFloat", "DType", "dtype"):
        return str(getattr(value, "name", value)).lower()
    if depth < DEEPEST_SETTING and kind in (tuple, list) and len(value) <= MOST_ITEMS:
        return {kind.__name__: [setting(item, framework, keeps_text, depth + 1) for item in value]}
    # Keras's schedules, regularizers and initializers keep their settings as public attributes.
    is_configured = kind.__module__.startswith("keras.") and hasattr(kind, "get_config") and not framework.is_layer(value)
    if depth < DEEPEST_SETTING and (is_configured or (kind is dict and len(value) <= MOST_ITEMS)):
        members = {"class": kind.__name__, **vars(value)} if is_configured else value
        public = [(key, item) for key, item in members.items() if type(key) is str and not key.startswith("_")]
        return {"dict": [[key, setting(item, framework, keeps_text, depth + 1)] for key, item in public]}
    return {"text": label_of(value)}
