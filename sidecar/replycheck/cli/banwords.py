"""Work on banword sets. `replycheck status` lists those of a running sidecar."""

import argparse

from replycheck.cli import banwords_explain, banwords_import
from replycheck.cli.options import Commands, add_command, read_text, text_argument
from replycheck.cli.remote import add_change, add_server, admin_client, print_json, report_change
from replycheck.cli.terminal import EXIT_CLEAN, print_text


def register(commands: Commands) -> None:
    actions = add_command(commands, "banwords", __doc__).add_subparsers(metavar="ACTION", required=True)
    for name, description, run, add_options in (
        ("get", "Print a set as its file has it.", get, add_server),
        ("put", "Create a set, or replace all of it.", put, add_change),
        ("add", "Add lines to a set.", add, add_change),
        ("remove", "Remove lines from a set.", remove, add_change),
        ("delete", "Delete a set.", delete, add_change),
    ):
        parser = add_command(actions, name, description)
        parser.add_argument("name", type=text_argument, metavar="NAME")
        if run is put:
            parser.add_argument("file", metavar="FILE", help="banword lines; - reads standard input")
        if run in (add, remove):
            parser.add_argument("lines", nargs="+", type=text_argument, metavar="LINE", help="a phrase goes in quotes")
        add_options(parser)
        parser.set_defaults(run=run)
    banwords_import.register(actions)
    banwords_explain.register(actions)


def get(options: argparse.Namespace) -> int:
    with admin_client(options) as client:
        answer = client.banword_set(options.name)
    if options.json:
        return print_json(answer)
    print_text(answer.text.removesuffix("\n"))
    return EXIT_CLEAN


def put(options: argparse.Namespace) -> int:
    text = read_text(options.file)
    with admin_client(options) as client:
        answer = client.put_banword_set(options.name, text, expected_revision=options.revision)
        return report_change(client, answer, options)


def add(options: argparse.Namespace) -> int:
    with admin_client(options) as client:
        answer = client.add_banwords(options.name, options.lines, expected_revision=options.revision)
        return report_change(client, answer, options)


def remove(options: argparse.Namespace) -> int:
    with admin_client(options) as client:
        answer = client.remove_banwords(options.name, options.lines, expected_revision=options.revision)
        return report_change(client, answer, options)


def delete(options: argparse.Namespace) -> int:
    with admin_client(options) as client:
        answer = client.delete_banword_set(options.name, expected_revision=options.revision)
        return report_change(client, answer, options)
