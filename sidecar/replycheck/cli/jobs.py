"""List the recent jobs of a running sidecar. `replycheck trace JOB` shows one of them."""

import argparse

from replycheck.cli.options import Commands, add_command, positive
from replycheck.cli.remote import add_server, admin_client, print_json
from replycheck.cli.terminal import EXIT_CLEAN, paint, safe
from replycheck.model.verdict import Outcome


def register(commands: Commands) -> None:
    parser = add_command(commands, "jobs", __doc__)
    parser.add_argument("--limit", type=positive, default=20, metavar="N", help="up to 500 (default: 20)")
    add_server(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    with admin_client(options) as client:
        jobs = client.jobs(min(options.limit, 500))
    row = "{:<11}{:<22} {:<13}{:<13}{:>7}{:>8}  {}".format
    if not options.json:
        print(paint(row("time", "job", "rpc", "outcome", "refused", "passes", "codes"), "bold"))
    for job in jobs:
        if options.json:
            print_json(job)
            continue
        when, outcome = job.time.ToDatetime().strftime("%H:%M:%SZ"), Outcome(job.outcome).name if job.outcome else "-"
        print(safe(row(when, job.job_id, job.rpc, outcome, job.refused_bubbles, job.passes, ", ".join(job.codes))))
    return EXIT_CLEAN
