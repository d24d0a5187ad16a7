"""A V1 engine: write the whole reply, get all its faults, correct."""

from replycheck import Outcome
from replycheck.client import Client


def reply(client, write, **context):
    """`write(feedback)` gives a list of bubbles. Send them only if the verdict is SEND."""
    feedback, corrections = "", 0
    while True:
        bubbles = write(feedback)
        verdict = client.validate(bubbles, corrections_made=corrections, **context)
        if verdict.outcome != Outcome.REVISE:
            return verdict, bubbles
        feedback, corrections = verdict.feedback, corrections + 1


if __name__ == "__main__":  # against `make run`; your model takes the place of the drafts
    drafts = iter([["We have a promo for you!"], ["We have a slot for you!"]])
    with Client() as client:
        verdict, bubbles = reply(client, lambda feedback: next(drafts), persona_id="nora")
    print(Outcome(verdict.outcome).name, bubbles)
