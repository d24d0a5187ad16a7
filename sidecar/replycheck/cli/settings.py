"""Read or change the settings of a running sidecar."""

import argparse
import json
import tomllib
from typing import Any

from replycheck.cli.options import Commands, add_command, name_and_value
from replycheck.cli.remote import add_change, add_server, admin_client, print_json, report_change
from replycheck.cli.terminal import EXIT_CLEAN, safe
from replycheck.model.errors import InvalidInputError, shown


def register(commands: Commands) -> None:
    actions = add_command(commands, "settings", __doc__).add_subparsers(metavar="ACTION", required=True)
    parser = add_command(actions, "show", "Print every setting, defaults included.")
    add_server(parser)
    parser.set_defaults(run=show)
    parser = add_command(actions, "set", "Change settings, all or none of them.")
    parser.add_argument(
        "changes",
        nargs="+",
        type=name_and_value,
        metavar="KEY=VALUE",
        help="such as enable=false or links.timeout_s=3; KEY= puts a key back to its default",
    )
    add_change(parser)
    parser.set_defaults(run=change)
    parser = add_command(actions, "reset", "Put the switches and the codes back to their defaults.")
    add_change(parser)
    parser.set_defaults(run=reset)


def show(options: argparse.Namespace) -> int:
    from replycheck.wire.requests import as_dict

    with admin_client(options) as client:
        answer = client.settings()
    if options.json:
        return print_json(answer)
    print(f"# revision {answer.config_revision}")
    for name, setting in sorted(
        as_dict(answer.settings).items(), key=lambda each: (isinstance(each[1], dict), each[0])
    ):
        keys = (
            {f"{name}.{key}": setting[key] for key in sorted(setting)} if isinstance(setting, dict) else {name: setting}
        )
        for key, value in keys.items():
            is_whole = isinstance(value, float) and value.is_integer()
            print(safe(f"{key} = {json.dumps(int(value) if is_whole else value, ensure_ascii=False)}"))
    return EXIT_CLEAN


def change(options: argparse.Namespace) -> int:
    changes: dict[str, Any] = {}
    for key, text in options.changes:
        *tables, name = key.split(".", 2)
        table = changes
        for each in tables:
            table = table.setdefault(each, {}) if isinstance(table, dict) else table
        if not isinstance(table, dict) or name in table:
            raise InvalidInputError(f"{shown(key)} is given twice")
        table[name] = _value(text)
    with admin_client(options) as client:
        return report_change(client, client.update_settings(changes, expected_revision=options.revision), options)


def reset(options: argparse.Namespace) -> int:
    with admin_client(options) as client:
        return report_change(client, client.reset_settings(expected_revision=options.revision), options)


def _value(text: str) -> object:
    """As TOML reads it, but text needs no quotes."""
    try:
        value = tomllib.loads(f"value = {text}")["value"]
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return text.strip() or None
    return value
