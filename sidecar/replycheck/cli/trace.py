"""Show what a running sidecar recorded of one job."""

import argparse

from replycheck.cli.options import Commands, add_command
from replycheck.cli.remote import add_server, admin_client
from replycheck.cli.terminal import EXIT_CLEAN, paint, safe


def register(commands: Commands) -> None:
    parser = add_command(commands, "trace", __doc__)
    parser.add_argument("job", metavar="JOB", help="the job_id of the call")
    add_server(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from replycheck.wire.json_lines import json_line
    from replycheck.wire.requests import as_dict
    from replycheck.wire.summaries import summary

    with admin_client(options) as client:
        records = client.trace(options.job)
    revision = ""
    for record in records:
        if options.json:
            print(json_line(as_dict(record)))
            continue
        if record.config_revision != revision:
            revision = record.config_revision
            print(paint(safe(f"job {record.job_id}, {record.rpc}, revision {revision}"), "bold"))
        headline, *details = summary(record)
        when = record.time.ToDatetime().strftime("%H:%M:%S.%f")[:-3]
        print(f"{when}Z  pass {record.corrections_made + 1}  {record.duration_ms:9.3f} ms  {safe(headline)}")
        for detail in details:
            print(" " * 39 + safe(detail))
    return EXIT_CLEAN
