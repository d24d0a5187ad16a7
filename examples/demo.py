"""`make demo`: start a real sidecar, and play a short V2 conversation against it."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from replycheck import Outcome
from replycheck.client import Client

CONFIG = Path(__file__).with_name("config")
INSTRUCTIONS = "You are Nora, the receptionist. Never offer a discount unless the customer threatens to leave."
QUESTION = "Hi! Can I get a haircut on Saturday?"
# What a writer might try, in order. A real engine gives each refusal's feedback to its model.
ATTEMPTS = [
    "Hi! 😊🎉💇 Saturday works, and we have a pr0mo!",
    "Hi! Saturday works 😊",
    "Book here — https://salon.example.com/deals",
    "Would 10 am suit you?",
]


def play(client: Client) -> None:
    print(f"person    {QUESTION}\n")
    with client.review(persona_id="nora", instructions=INSTRUCTIONS, history=[("person", QUESTION)]) as review:
        for text in ATTEMPTS:
            started = time.perf_counter()
            result = review.bubble(text)
            took = (time.perf_counter() - started) * 1000
            print(f"{'accepted' if result.accepted else 'refused':9} {text}   ({took:.2f} ms round trip)")
            for finding in result.findings:
                print(f"            {finding.code}: {finding.message}")
        print(f"\nverdict   {Outcome(review.finish().outcome).name}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        address = f"unix:{folder}/replycheck.sock"
        command = [sys.executable, "-m", "replycheck", "serve", "--config", str(CONFIG), "--listen", address]
        with subprocess.Popen(command) as sidecar, Client(address, timeout=20, wait_for_ready=True) as client:
            try:
                client.check_bubble("ready?")
                play(client)
            finally:
                sidecar.terminate()


if __name__ == "__main__":
    main()
