import json

import pytest

from replycheck import Checker

CLEAN = '{"bubble": {"text": "ça va 😊"}}'
REFUSED = '{"bubble": {"text": "😊 promo"}}'


@pytest.fixture
def answers(check):
    def answers(data, *arguments):
        status, out, _ = check("--jsonl", *arguments, stdin=data)
        return status, [json.loads(line) for line in out.splitlines()]

    return answers


def test_default_values_are_printed(answers, folder):
    revision = Checker.load(folder).revision
    expected = {"accepted": True, "findings": [], "feedback": "", "askedIfAi": False, "configRevision": revision}
    assert answers(CLEAN.encode()) == (0, [expected | {"unchecked": [], "guidance": "", "mended": ""}])
    status, (answer,) = answers(REFUSED.encode())
    assert (status, answer["accepted"]) == (1, False)
    assert answer["findings"][0]["span"] == {"start": 2, "end": 7, "startUtf16": 3, "endUtf16": 8}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_lines_are_read_however_they_are_saved(answers, encoding, line_end):
    _, found = answers(line_end.join(["", CLEAN, " ", REFUSED, ""]).encode(encoding))
    assert [answer["accepted"] for answer in found] == [True, False]


def test_joined_files_each_bring_their_mark(answers):
    assert answers(f"{CLEAN}\n".encode("utf-8-sig") * 2)[0] == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"{", "not JSON"),
        (b"[]", "one JSON object"),
        (b"[" * 100_000, "too deep"),
        (b'{"buble": {}}', "buble"),
        (b'{"bubble": {"text": 3}}', "text"),
        (b'{"bubble": {"text": "\\ud83d"}}', "surrogate"),
        (b'{"bubble": {"text": "caf\xe9"}}', "UTF-8"),
        (b'{"context": {"personaId": "leo"}}', "no persona"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_gets_an_error_and_the_next_its_answer(answers, line, message):
    status, (_, bad, after) = answers(b"\n".join([CLEAN.encode(), line, REFUSED.encode()]))
    assert (status, list(bad), after["accepted"]) == (2, ["error"], False)
    assert bad["error"].startswith("line 2: ")
    assert message in bad["error"]


def test_the_persona_option_serves_lines_that_name_none(answers):
    own = '{"bubble": {"text": "ça va 😊"}, "context": {"persona": {}}}'
    _, found = answers(f"{CLEAN}\n{own}".encode(), "--persona", "lea")
    assert [answer["accepted"] for answer in found] == [False, True]


def test_a_time_beside_the_lines_is_not_ignored(run):
    status, _, err = run("check", "--jsonl", "--now", "2027-03-09T10:00:00Z", stdin=b"")
    assert status == 2 and "the context goes in each line" in err
