"""Work on banword sets. `replycheck status` lists those of a running sidecar."""

import argparse

from replycheck.cli import banwords_explain, banwords_import
from replycheck.cli.file_actions import add_delete, add_get, add_named_action, add_put
from replycheck.cli.options import Commands, add_command, text_argument
from replycheck.cli.remote import add_change, admin_client, report_change


def register(commands: Commands) -> None:
    actions = add_command(commands, "banwords", __doc__).add_subparsers(metavar="ACTION", required=True)
    add_get(actions, "banword_set", "Print a set as its file has it.")
    add_put(actions, "banword_set", "Create a set, or replace all of it.", "banword lines")
    for name, description, run in (("add", "Add lines to a set.", add), ("remove", "Remove lines from a set.", remove)):
        parser = add_named_action(actions, name, description, run)
        parser.add_argument("lines", nargs="+", type=text_argument, metavar="LINE", help="a phrase goes in quotes")
        add_change(parser)
    add_delete(actions, "banword_set", "Delete a set that no persona names.")
    banwords_import.register(actions)
    banwords_explain.register(actions)


def add(options: argparse.Namespace) -> int:
    with admin_client(options) as client:
        answer = client.add_banwords(options.name, options.lines, expected_revision=options.revision)
        return report_change(client, answer, options)


def remove(options: argparse.Namespace) -> int:
    with admin_client(options) as client:
        answer = client.remove_banwords(options.name, options.lines, expected_revision=options.revision)
        return report_change(client, answer, options)
