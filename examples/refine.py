"""Get a publishable offer from a brief. Run it against `make run`, with [llm] set in examples/config."""

from replycheck.client import Client

BRIEF = """\
Company: a hair salon in Leeds.
Offer: a cut and blow-dry in 45 minutes, at lunchtime, Tuesday to Friday.
Audience: people who work in the city centre.
Problem: evening and weekend slots are taken weeks ahead.
Wanted action: book a slot online."""


def offer(client):
    return client.refine(
        BRIEF,
        rubric="sales-offer",
        mentions={"price": "£39", "link": "https://salon.example.com/book"},
        on_round=lambda ended: print(f"round {ended.number}:", dict(ended.scores), *ended.instructions, sep="\n  "),
    )


if __name__ == "__main__":
    with Client() as client:
        refined = offer(client)
    print(refined.text if refined.validated else f"For human review:\n{refined.text}")
