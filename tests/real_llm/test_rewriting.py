"""Both loops, end to end. The model is too small to write well: this is the protocol, not the quality."""

from replycheck import Outcome, Reason
from replycheck.client import AsyncClient
from tests.support import codes

# Left alone, this model echoes its data or writes until it is cut off. It picks the words; these make it stop.
# A free first word lets it copy the example of its instructions, which Repair refuses.
ONE_SENTENCE = """grammar = 'root ::= ("Book" | "See") (" " [a-z]{2,8}){3,4} "."'"""
SOON_DONE = """logit_bias = [[2, 6], ['"', 4], ['",', 6], ['.",', 8], ["{", -100], ["}", 10]]"""  # 2: its last token


async def test_repair_takes_a_real_rewrite(serve, llama):
    sidecar, _ = await serve(llama.settings(params=ONE_SENTENCE))
    texts = {
        "UNKNOWN_LINK": "Book a table here: https://salon.example.com/slot",
        "FOREIGN_WORD": "See you завтра at the salon.",
    }
    async with AsyncClient(sidecar.addresses[0], timeout=None) as client:
        for code, text in texts.items():
            repaired = await client.repair(text, persona={"language": "en"}, max_length_ratio=2)
            (note,), (usage,) = repaired.notes, repaired.usage
            assert (note.code, note.before, note.after, note.steps) == (code, 1, 0, ["rewritten"])
            assert (repaired.outcome, codes(repaired)) == (Outcome.SEND, [])
            assert usage.purpose == "answer_correction" and usage.output_tokens > 0


async def test_refine_writes_critiques_and_revises(serve, llama):
    _, client = await serve(llama.settings(max_tokens=200, params=SOON_DONE))
    # No answer is that long, so whatever the scores are, the text goes round twice.
    rubric = {"criteria": {"clarity": "Easy to read."}, "length": {"min_words": 1000}, "max_iterations": 2}
    rounds = []
    refined = await client.refine("Invite people to a bakery, in one sentence.", rubric=rubric, on_round=rounds.append)
    assert (refined.validated, refined.reason, refined.detail) == (False, Reason.OUT_OF_PASSES, "")
    assert [each.purpose for each in refined.usage] == ["write", "critique", "revise", "critique"]
    assert [codes(each) for each in rounds] == [["LENGTH_TOO_SHORT"]] * 2
    assert all(1 <= each.scores["clarity"] <= 5 for each in rounds) and refined.text == rounds[-1].text
