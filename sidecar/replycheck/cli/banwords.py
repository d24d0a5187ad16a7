"""Read, put or delete a banword set of a running sidecar. `replycheck status` lists the sets."""

import argparse

from replycheck.cli.options import Commands, add_command, read_text, text_argument
from replycheck.cli.remote import add_change, add_server, admin_client, print_json, report_change
from replycheck.cli.terminal import EXIT_CLEAN, print_text


def register(commands: Commands) -> None:
    actions = add_command(commands, "banwords", __doc__).add_subparsers(metavar="ACTION", required=True)
    for name, description, run, add_options in (
        ("get", "Print a set as its file has it.", get, add_server),
        ("put", "Create a set, or replace all of it.", put, add_change),
        ("delete", "Delete a set.", delete, add_change),
    ):
        parser = add_command(actions, name, description)
        parser.add_argument("name", type=text_argument, metavar="NAME")
        if run is put:
            parser.add_argument("file", metavar="FILE", help="banword lines; - reads standard input")
        add_options(parser)
        parser.set_defaults(run=run)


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


def delete(options: argparse.Namespace) -> int:
    with admin_client(options) as client:
        answer = client.delete_banword_set(options.name, expected_revision=options.revision)
        return report_change(client, answer, options)
