"""Mend a reply before sending it. Run it against `make run`: with no model set, code does the mending."""

from replycheck import Outcome
from replycheck.client import Client


def mended(client, text, **context):
    """The text to send, or None if it has a fault that Repair does not mend."""
    repaired = client.repair(text, **context)
    for note in repaired.notes:
        print(note.text)
    return repaired.text if repaired.outcome == Outcome.SEND else None


if __name__ == "__main__":
    with Client() as client:  # the first word has a Latin "e", and the link is in no seen text
        print(mended(client, "Привeт! Есть окно в субботу (https://salon.example.com/slot).", persona_id="olga"))
