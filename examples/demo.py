"""`make demo`: start a real sidecar and a little web site, and play a V2 conversation against them.

With [llm] set in the configuration, the judge reads the reply too.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from replycheck import LinkState, Outcome
from replycheck.client import Client

INSTRUCTIONS = "You are Nora, the receptionist. Never offer a discount unless the customer threatens to leave."
QUESTION = "Hi! Can I get a haircut on Saturday?"
# What a writer might try in each pass. A real engine gives each `feedback` to its model.
PASSES = [
    [
        "Hi! 😊🎉💇 Saturday works, and we have a pr0mo!",
        "Hi! Saturday works 😊",
        "Your booking is BK-20931",  # refused by a rule of our own, config/booking-ref.rule.toml
        "Pick a time at {site}/old-booking",
    ],
    ["Hi! Saturday works 😊", "Pick a time at {site}/booking"],
]


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path == "/booking" else 404)
        self.end_headers()

    def log_message(self, *_):
        pass


def show(label, text, findings=()):
    print(f"  {label:9} {text}")
    for finding in findings:
        print(f"{'':14}{finding.code}: {finding.message}")


def show_event(event):
    if event.HasField("link"):
        show("probe", f"{event.link.url} is {LinkState(event.link.state).name}")
    elif event.HasField("judgment"):
        show("judge", f"{len(event.judgment.findings)} findings")


def play(client, site):
    print(f"The person: {QUESTION}")
    links = f"Booking pages: {site}/old-booking {site}/booking"
    context = {"instructions": INSTRUCTIONS, "history": [("person", QUESTION)], "known_texts": [links]}
    with client.review(timeout=300, job_id="demo", persona_id="nora", **context) as review:
        for number, attempts in enumerate(PASSES, 1):
            print(f"\nPass {number}")
            for text in (attempt.format(site=site) for attempt in attempts):
                if review.verdict is None:
                    result = review.bubble(text)
                    show("accepted" if result.accepted else "refused", text, result.findings)
            verdict = review.finish(show_event)
            show("verdict", Outcome(verdict.outcome).name, verdict.findings)
            if review.verdict is not None:
                break
    if verdict.unchecked:
        why = verdict.unchecked[0].detail or "set [llm] in settings.toml for the judge"
        show("unchecked", f"{', '.join(each.code for each in verdict.unchecked)} ({why})")


def copy_for_loopback(source, target):
    """The probes dial only public addresses unless told otherwise, and the demo's site is on loopback."""
    shutil.copytree(source, target)
    path = target / "settings.toml"
    settings = path.read_text(encoding="utf-8") if path.exists() else ""
    others = re.sub(r"(?ms)^\[links\].*?(?=^\[|\Z)", "", settings)
    path.write_text(others + '\n[links]\nallow_networks = ["127.0.0.1/32"]\n', encoding="utf-8")


def main(config):
    with tempfile.TemporaryDirectory() as folder, ThreadingHTTPServer(("127.0.0.1", 0), Site) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        copy_for_loopback(config, Path(folder, "config"))
        address, replycheck = f"unix:{folder}/socket", [sys.executable, "-m", "replycheck"]
        subprocess.run([*replycheck, "config", "check", f"{folder}/config"], check=True, stdout=subprocess.DEVNULL)
        serve = [*replycheck, "serve", "--config", f"{folder}/config", "--listen", address, "--decision-log", "none"]
        with subprocess.Popen(serve, stderr=subprocess.DEVNULL) as sidecar:
            try:
                with Client(address, wait_for_ready=True) as client:
                    client.check_bubble("Are you up?")
                    play(client, f"http://127.0.0.1:{site.server_port}")
                print("\n$ replycheck trace demo", flush=True)
                subprocess.run([*replycheck, "trace", "demo", "--server", address], check=True)
            finally:
                sidecar.terminate()
                site.shutdown()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("config"))
