"""Describes the manual's Python names and the command line of whichever replycheck is on the path.

At a release, `python -m tests.compatibility.surface > fixtures/release-N/surface.json` freezes them.
"""

import argparse
import enum
import importlib
import inspect
import json

_PROTOCOLS = {"__enter__", "__exit__", "__aenter__", "__aexit__", "__iter__", "__aiter__"}
# Only what the manual shows is frozen. These classes have more members, which serve replycheck's own packages.
_SHOWN = {"Checker": {"load", "turn"}, "Turn": {"check", "stream"}}
_INTERNAL = {"bounds_length", "characters", "max_characters", "primary_language", "within", "zone"}
_MADE_BY_US = {"AsyncReview", "Checker", "Finding", "Reply", "Review", "Span", "Turn"}


def parameters(function):
    """As in a signature: `name`, `name=` with a default, `*name`, `**name`, and `*` before keyword-only ones."""
    found = [each for each in inspect.signature(function).parameters.values() if each.name not in ("self", "cls")]
    bare = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else 0) for each in found
    ]
    return str(inspect.Signature(bare))[1:-1].replace("=0", "=")


def _is_ours(thing):
    return (getattr(thing, "__module__", None) or "").startswith("replycheck")


def _describe(thing):
    if inspect.isfunction(thing):
        return {"constructor": parameters(thing)}
    if not inspect.isclass(thing):
        return {"value": thing} if isinstance(thing, str) else {}
    if issubclass(thing, enum.Enum):
        return {"members": {member.name: member.value for member in thing}}
    names = {name for base in thing.__mro__ if _is_ours(base) for name in vars(base)} - _INTERNAL
    names &= _SHOWN.get(thing.__name__, names)
    names = sorted(name for name in names if not name.startswith("_") or name in _PROTOCOLS)
    methods = [name for name in names if inspect.isroutine(member := getattr(thing, name)) and callable(member)]
    described = {
        "methods": {name: parameters(getattr(thing, name)) for name in methods},
        "attributes": [name for name in names if name not in methods],
    }
    if issubclass(thing, Exception):
        return described | {"bases": [base.__name__ for base in thing.__mro__[1:-2]]}
    return described if thing.__name__ in _MADE_BY_US else described | {"constructor": parameters(thing)}


def python_names():
    modules = map(
        importlib.import_module, ("replycheck", "replycheck.client", "replycheck.local", "replycheck.integrations")
    )
    return {f"{each.__name__}.{name}": _describe(getattr(each, name)) for each in modules for name in each.__all__}


def commands(parser=None, name="replycheck"):
    """Each command with its flags, its positional arguments, and what each takes."""
    parser = parser or importlib.import_module("replycheck.cli")._parser()
    found = {name: {"flags": {}, "positionals": []}}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, subparser in action.choices.items():
                found |= commands(subparser, f"{name} {word}")
            continue
        takes = {"nargs": action.nargs, "required": action.required, "choices": sorted(map(str, action.choices or ()))}
        if action.option_strings:
            found[name]["flags"] |= dict.fromkeys(action.option_strings, takes)
        else:
            found[name]["positionals"].append(takes)
    return found


if __name__ == "__main__":
    print(json.dumps({"python": python_names(), "commands": commands()}, indent=1))
