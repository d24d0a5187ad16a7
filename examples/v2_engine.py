"""A V2 engine: each bubble is checked as it is written. It survives a restart of the sidecar."""

import grpc

from replycheck import Outcome
from replycheck.client import Client

RESTARTS = 3
RESTARTING = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED)


def reply(client, write, **context):
    """`write(accepted, feedback)` gives the next bubble, or None when the reply is complete.

    Send the bubbles only if the verdict is SEND. Make the client with wait_for_ready=True.
    """
    accepted, pending, feedback, corrections = [], [], "", 0
    for restarts_left in range(RESTARTS, -1, -1):
        accepted, pending = [], accepted + pending  # a new stream hears every bubble again
        try:
            with client.review(timeout=300, corrections_made=corrections, **context) as review:
                while review.verdict is None:
                    pending = pending or [write(accepted, feedback)]
                    if pending[0] is not None:
                        result = review.bubble(pending[0])
                        accepted += pending[:1] if result.accepted else []
                        feedback = result.feedback
                    elif (verdict := review.finish()).outcome == Outcome.REVISE:
                        accepted, feedback, corrections = [], verdict.feedback, corrections + 1
                    del pending[0]  # only once it is answered
                return review.verdict, accepted
        except grpc.RpcError as error:
            if error.code() not in RESTARTING or not restarts_left:
                raise
    raise AssertionError("the last attempt returns or raises")


if __name__ == "__main__":  # against `make run`; your model takes the place of the drafts
    drafts = iter(["Hi! 😊🎉", "Hi! 😊", "Would 10 am suit you?", None])
    with Client(wait_for_ready=True) as client:
        verdict, bubbles = reply(client, lambda accepted, feedback: next(drafts), persona_id="nora")
    print(Outcome(verdict.outcome).name, bubbles)
