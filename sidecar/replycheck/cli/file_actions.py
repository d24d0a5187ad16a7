"""The actions that `banwords`, `personas` and `rules` share."""

import argparse
import json
from collections.abc import Callable
from typing import Literal

from replycheck.cli.options import Commands, add_command, read_text, text_argument
from replycheck.cli.remote import add_change, add_server, admin_client, print_json, report_change
from replycheck.cli.terminal import EXIT_CLEAN, complain, print_text, safe

Subject = Literal["banword_set", "persona", "rule"]  # as in the names of AdminClient's methods


def add_named_action(
    actions: Commands, name: str, description: str, run: Callable[[argparse.Namespace], int]
) -> argparse.ArgumentParser:
    parser = add_command(actions, name, description)
    parser.add_argument("name", type=text_argument, metavar="NAME", help="the file's name, without its ending")
    parser.set_defaults(run=run)
    return parser


def add_list(actions: Commands, field: Literal["personas", "rules"], description: str) -> None:
    def run(options: argparse.Namespace) -> int:
        with admin_client(options) as client:
            status = client.status()
        if status.last_reload_error:
            complain("warning", f"the folder holds an edit that is not in force: {status.last_reload_error}")
        names = list(getattr(status, field))
        if options.json:
            print_text(json.dumps({"configRevision": status.config_revision, field: names}, ensure_ascii=False))
        elif names:
            print("\n".join(map(safe, names)))
        return EXIT_CLEAN

    parser = add_command(actions, "list", description)
    add_server(parser)
    parser.set_defaults(run=run)


def add_get(actions: Commands, subject: Subject, description: str) -> None:
    def run(options: argparse.Namespace) -> int:
        with admin_client(options) as client:
            answer = getattr(client, subject)(options.name, on_disk=options.on_disk)
        if options.json:
            return print_json(answer)
        print_text(answer.text.removesuffix("\n"))
        if options.on_disk:
            complain("note", f"put it back with --revision {answer.config_revision}")
        return EXIT_CLEAN

    parser = add_named_action(actions, "get", description, run)
    parser.add_argument(
        "--on-disk", action="store_true", help="the file in the folder, even if it is broken, not the one in force"
    )
    add_server(parser)


def add_put(actions: Commands, subject: Subject, description: str, content: str) -> None:
    def run(options: argparse.Namespace) -> int:
        text = read_text(options.file)
        with admin_client(options) as client:
            answer = getattr(client, f"put_{subject}")(options.name, text, expected_revision=options.revision)
            return report_change(client, answer, options)

    parser = add_named_action(actions, "put", description, run)
    parser.add_argument("file", metavar="FILE", help=f"{content}; - reads standard input")
    add_change(parser)


def add_delete(actions: Commands, subject: Subject, description: str) -> None:
    def run(options: argparse.Namespace) -> int:
        with admin_client(options) as client:
            answer = getattr(client, f"delete_{subject}")(options.name, expected_revision=options.revision)
            return report_change(client, answer, options)

    add_change(add_named_action(actions, "delete", description, run))
