import csv
import gzip
import io
import json
import random
import subprocess
import sys
from html.parser import HTMLParser

import pytest

from replycheck.cli.auditing import records, workers
from replycheck.core.model.chat import read_chat
from replycheck.core.model.chat.replies import read_replies
from tests.evaluation.support import json_lines
from tests.support import ROOT

KEY = "AKIA" + "IOSFODNN7QWERTYU"
LINK = "https://salon.test/book"
BOOKED = "I have booked your appointment."
WAIT = "One moment, please."


def user(text, **more):
    return {"role": "user", "content": text} | more


def agent(text, **more):
    return {"role": "assistant", "content": text} | more


def call(name="book_appointment"):
    return {"id": "c1", "type": "function", "function": {"name": name, "arguments": "{}"}}


def chat(*messages, **more):
    return {"id": "c", "messages": list(messages)} | more


def table(*rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue()


@pytest.fixture
def audit(run, folder, tmp_path_factory):
    """It takes conversations, or the text or the bytes of a file."""

    def audit(data, *options, name="chats"):
        path = tmp_path_factory.mktemp("chats") / name
        path.write_bytes(json_lines(*data) if isinstance(data, list) else data.encode() if type(data) is str else data)
        return run("audit", path, "--config", folder, *options)

    return audit


@pytest.fixture
def found(audit):
    """The conversation, the turn and the code of each finding that refuses."""

    def found(data, *options, **more):
        status, out, err = audit(data, "--jsonl", *options, **more)
        assert status in (0, 1), err
        turns = [json.loads(line) for line in out.splitlines()][:-1]
        return [
            (turn["conversation"], turn["turn"], each["code"])
            for turn in turns
            for each in turn["findings"]
            if each["severity"] != "shadow"
        ]

    return found


TWO = [
    chat(user("Hi"), agent("Hello"), user("Any offer?"), agent('Café, "promo",\nyes'), id="a"),
    chat(user("Hi"), agent("Hello"), id="b"),
]
ROWS = [(each["id"], message["role"], message["content"]) for each in TWO for message in each["messages"]]
HEADER = ("conversation_id", "role", "content")


def test_the_report_has_rates_and_examples(audit):
    status, out, err = audit(TWO)
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert (status, err) == (1, "")
    assert lines[0] == "a, turn 2"
    assert "1 of 3 turns would be refused (33.3%). Conversations: 2." in lines
    assert "BANWORD 1 33.3% 0 0.0%" in lines
    assert audit(TWO[1:])[0] == 0


FILES = {
    "lines": json_lines(*TWO),
    "lines.gz": gzip.compress(json_lines(*TWO)),
    "utf16": json_lines(*TWO).decode().encode("utf-16"),
    "array": json.dumps(TWO),
    "indented": json.dumps(TWO, indent=2).encode("utf-8-sig"),
    "wrapped": json.dumps({"count": 2.5, "conversations": TWO}, indent=2),
    "jq.jsonl": "\n".join(json.dumps(each, indent=2) for each in TWO),
    "with a basket": json_lines(*({"items": ["comb"]} | each for each in TWO)),
    "indented with a basket": json.dumps({"items": ["comb"]} | TWO[0], indent=2),
    "rows": json_lines(*({"chatId": name, "sender": role, "text": text} for name, role, text in ROWS)),
    "array of rows": json.dumps([dict(zip(HEADER, row, strict=True)) for row in ROWS]),
    "csv": table(HEADER, *ROWS),
    "excel": table(["sep=;"], ["Export"], [], ("Chat ID", "Sender", "Text"), *ROWS, [], separator=";").encode("cp1252"),
    "tabs": table(HEADER, *ROWS, separator="\t").encode("utf-16"),
    "interleaved": table(HEADER, ROWS[0], ROWS[4], ROWS[1], ROWS[5], *ROWS[2:4]),
    "newest first": table(
        (*HEADER, "sent_at"), *[(*row, f"2026-03-02 10:0{at // 2}") for at, row in enumerate(ROWS)][::-1]
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_every_kind_of_file_gives_the_same_findings(found, name):
    assert found(FILES[name], name=name) == [("a", 2, "BANWORD")]


def test_an_array_on_one_long_line_is_streamed(found, monkeypatch):
    monkeypatch.setattr(records, "_MAX_FIRST_LINE", 20)
    assert found(json.dumps(TWO)) == [("a", 2, "BANWORD")]


def test_standard_input(run, folder):
    assert run("audit", "-", "--config", folder, stdin=json_lines(*TWO))[0] == 1


def shapes(result):
    use = {"type": "tool_use", "id": "c1", "name": "book_appointment", "input": {}}
    tool = {"type": "tool-book_appointment", "toolCallId": "c1", "state": "output-available", "output": result}
    wait, booked = ({"type": "text", "text": text} for text in (WAIT, BOOKED))
    return {
        "openai": [
            agent(WAIT, tool_calls=[call()]),
            {"role": "tool", "tool_call_id": "c1", "content": result},
            agent(BOOKED),
        ],
        "responses": [
            agent(WAIT),
            {"type": "function_call", "call_id": "c1", "name": "book_appointment", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "c1", "output": result},
            agent(BOOKED),
        ],
        "anthropic": [
            agent([wait, use]),
            user([{"type": "tool_result", "tool_use_id": "c1", "content": result}]),
            agent([booked]),
        ],
        "gemini": [
            {"role": "model", "parts": [{"text": WAIT}, {"functionCall": {"name": "book_appointment", "args": {}}}]},
            {
                "role": "user",
                "parts": [{"functionResponse": {"name": "book_appointment", "response": {"output": result}}}],
            },
            {"role": "model", "parts": [{"text": BOOKED}]},
        ],
        "vercel": [{"role": "assistant", "parts": [wait, tool, booked]}],
        "langchain": [
            {
                "type": "ai",
                "data": {"content": WAIT, "tool_calls": [{"id": "c1", "name": "book_appointment", "args": {}}]},
            },
            {"type": "tool", "data": {"content": result, "tool_call_id": "c1"}},
            {"type": "ai", "data": {"content": BOOKED}},
        ],
    }


@pytest.mark.parametrize("shape", shapes(""))
def test_a_text_beside_a_call_is_no_empty_promise_and_the_result_counts(found, shape):
    assert found([chat(user("Book me in"), *shapes("done")[shape])]) == []
    assert found([chat(user("Book me in"), *shapes("Error: no slot")[shape])]) == [("c", 2, "FALSE_ACTION")]


def test_a_promise_is_empty_only_at_the_end_of_the_turn(found):
    start = user("Book me in"), *shapes("done")["openai"], user("Price?"), agent("Let me check that for you.")
    assert found([chat(*start, user("Well?"))]) == [("c", 3, "EMPTY_PROMISE")]
    assert found([chat(*start, agent("It depends on the cut."))]) == []


def test_a_turn_has_the_context_that_messages_would_give_it():
    rng = random.Random(1)
    kinds = [user("u"), agent("a"), agent("w", tool_calls=[call()]), agent(None, tool_calls=[call()])]
    kinds += [{"role": "tool", "tool_call_id": "c1", "content": "r"}, {"role": "system", "content": "s"}]
    for _ in range(200):
        messages = rng.choices(kinds, k=10)
        spoken = [at for at, each in enumerate(messages) if each["role"] == "assistant" and each["content"]]
        replies, _ = read_replies(messages)
        assert [each.before for each in replies] == [read_chat(messages[:at]) for at in spoken]


def test_what_comes_later_vouches_for_nothing(found):
    assert found([chat(user("Where?"), agent(f"See {LINK}"), user(LINK))]) == [("c", 1, "UNKNOWN_LINK")]


def test_the_system_prompt_is_given_only_where_there_is_none(found, tmp_path):
    (prompt := tmp_path / "prompt").write_text(f"Bookings: {LINK}")
    turn = user("Where?"), agent(f"See {LINK}")
    chats = [chat(*turn, id="none"), chat(*turn, id="own", system="Be brief"), chat(*turn, id="has", system=LINK)]
    assert [each[0] for each in found(chats)] == ["none", "own"]
    assert [each[0] for each in found(chats, "--instructions-file", prompt)] == ["own"]


def test_the_past_is_checked_against_its_own_time_and_never_the_clock(found, audit, run, folder):
    (folder / "zoe.persona.toml").write_text('timezone = "Europe/Paris"\n')
    days = [f"Today is {day}." for day in ("Monday", "Tuesday")]  # On any day, the clock would refuse one of them.
    assert found([chat(user("Day?"), agent(each)) for each in days], "--persona", "zoe") == []
    timed = [chat(user("Day?"), agent(each, created_at="2026-03-03T12:00:00Z"), id=each) for each in days]
    assert found(timed, "--persona", "zoe") == [(days[0], 1, "WRONG_DATE")]
    cases = [{"text": each, "expect": [], "context": {"persona_id": "zoe"}} for each in days]
    assert run("eval", "-", "--config", folder, "--strict", stdin=json_lines(*cases))[0] == 0
    cases[0] |= {"recorded_at": "2026-03-03T12:00:00Z", "expect": ["WRONG_DATE"]}
    assert run("eval", "-", "--config", folder, "--strict", stdin=json_lines(*cases))[0] == 0


def test_a_table_without_calls_does_not_make_every_action_false(found, audit):
    rows = table(HEADER, ("a", "customer", "Book me in"), ("a", "bot", BOOKED))
    assert found(rows) == []
    assert "Turns whose tool calls are unknown: 1." in audit(rows)[1]
    assert found(rows, "--tool-calls", "complete") == [("a", 1, "FALSE_ACTION")]
    assert found([chat(user("Book me in"), agent(BOOKED))], "--tool-calls", "missing") == []


@pytest.mark.parametrize(
    ("header", "row", "error", "fix"),
    [
        (("id", "role", "text"), ("a", "bot", "promo"), "give --id-column", ("--id-column", "id")),
        (
            (*HEADER, "body"),
            ("a", "bot", "Hi", "promo"),
            "several columns may hold the text",
            ("--text-column", "body"),
        ),
        (("chat_id", "who", "text"), ("a", "bot", "promo"), "give --role-column", ("--role-column", "who")),
        (HEADER, ("a", "Nora", "promo"), "line 2: unknown role 'Nora'", ("--role", "nora=agent")),
        ((*HEADER, "date"), ("a", "bot", "promo", "01/02/2026"), "line 2: the time", ("--time-format", "%d/%m/%Y")),
    ],
)
def test_what_is_ambiguous_is_asked_for(audit, found, header, row, error, fix):
    status, out, err = audit(table(header, row))
    assert (status, out) == (2, "")
    assert error in err
    assert found(table(header, row), *fix) == [("a", 1, "BANWORD")]


def test_shadow_mode_does_not_hide_what_would_be_refused(found, folder):
    (folder / "settings.toml").write_text("shadow = true\n")
    assert found(TWO) == [("a", 2, "BANWORD")]


def test_staff_is_not_checked(found):
    assert found(table(HEADER, ("a", "Tom", "promo"), ("a", "bot", "Hello")), "--role", "Tom=staff") == []


@pytest.mark.parametrize(
    ("data", "error"),
    [
        (json_lines(TWO[0]) + b"{broken\n", "line 2: not JSON"),
        (json_lines(TWO[0]) + b'["caf\xe9"]\n', "line 2: not UTF-8"),
        (json_lines(TWO[0], {"other": 1}), "line 2: expected a message"),
        (json_lines(TWO[0], chat({"role": "assistant", "said": "promo"})), "line 2: messages[0]"),
        (json_lines(TWO[0], chat(agent("a " * 10_001))), "line 2: turn 1: 20,002 characters"),
        (json.dumps(TWO, indent=1)[:-20], "item 2: not JSON, so the rest is not read"),
        (table(HEADER, *ROWS[:4]) + "b,bot,Hello, promo\n", "line 7: 4 cells under a header of 3"),
        (table(HEADER, *ROWS[:4]) + 'b,bot,"Hello\nb,bot,promo\n', "line 7: not CSV"),
    ],
    ids=lambda each: each[:24],
)
def test_what_cannot_be_read_is_named_and_the_rest_is_checked(audit, data, error):
    status, out, err = audit(data)
    assert status == 2
    assert error in err
    assert "1 of 2 turns would be refused" in out


PROMO = "Ask about our promo."
ASKED = [user("Hi"), agent("Hello."), user("Any offer?")]
OUTPUT = [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": PROMO}]}]


@pytest.mark.parametrize(
    "record",
    [
        {"messages": ASKED, "choices": [{"index": 0, "message": agent(PROMO)}]},
        {"request": {"messages": ASKED}, "response": {"choices": [{"message": agent(PROMO)}]}},
        {"messages": ASKED, "response": {"type": "message"} | agent([{"type": "text", "text": PROMO}])},
        {"contents": ASKED, "candidates": [{"content": {"role": "model", "parts": [{"text": PROMO}]}}]},
        {"input": ASKED, "output": OUTPUT},
        {"messages": ASKED, "completion": PROMO},
        {"messages": [*ASKED, agent(PROMO)], "response": PROMO},
        {"history": ASKED[:2], "messages": [ASKED[2], agent(PROMO)]},
        {"messages": [*ASKED, agent(None, body=PROMO)]},
        {"history": [{"event": "opened"}], "messages": [*ASKED, agent(PROMO)]},
        {"values": {"messages": [*ASKED, {"type": "ai", "content": PROMO}]}},
        {"chat_messages": [{"sender": each["role"], "text": each["content"]} for each in (*ASKED, agent(PROMO))]},
    ],
)
def test_an_answer_is_checked_once_wherever_a_log_keeps_it(found, record):
    assert found([record | {"id": "c"}]) == [("c", 2, "BANWORD")]


def test_the_rows_of_a_langchain_history_are_read(found):
    said = {"human": "Hi", "ai": PROMO}
    rows = [{"session_id": "s", "message": {"type": kind, "data": {"content": text}}} for kind, text in said.items()]
    assert found(rows) == [("s", 1, "BANWORD")]


def test_a_conversation_with_no_turn_is_counted(audit):
    assert "no text of the agent was found: 1." in audit([TWO[0], chat(user("Hi"), said=PROMO)])[1]


PASSWORD = "Xk29vvLq01"
LOG_IN = {"id": "c1", "function": {"name": "log_in", "arguments": json.dumps({"password": PASSWORD})}}
ECHO = agent(f"I used {PASSWORD} for the promo.")


@pytest.mark.parametrize(
    "record",
    [
        chat(user(f"My password is {PASSWORD}"), ECHO),
        chat(user("Hi"), ECHO, system=f"Use postgres://app:{PASSWORD}@db/shop"),
        chat(user("Hi"), agent(None, tool_calls=[LOG_IN]), ECHO),
        chat(user("Hi"), agent(PROMO), id=KEY),
        chat(user("Hi"), agent({"note": f"{'x' * 50} {KEY}"})),
    ],
)
def test_a_secret_is_masked_where_it_is_repeated_or_cut_short(audit, tmp_path, record):
    ways = ["--html", path := tmp_path / "page.html"], ["--jsonl"], ["--as-case"]
    output = "".join(text for way in ways for text in audit([TWO[0], record], *way)[1:]) + path.read_text()
    assert PASSWORD not in output and KEY[:12] not in output


def test_no_turn_is_no_pass(audit):
    assert audit("")[::2] == audit([chat(user("Hi"))])[::2] == (2, "error: no turn of the agent was found\n")


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.marked = [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        if self.get_starttag_text() != getattr(self, "seen", None) and self.tags[-1:] == ["mark"]:
            self.marked.append(data)
        self.seen = self.get_starttag_text()


def test_text_stays_text_and_secrets_are_masked_everywhere(audit, tmp_path):
    odd = "<script>x</script>\x1b[2J\u202e"
    result = {"role": "tool", "tool_call_id": "c1", "content": f"{odd} {KEY}"}
    messages = user(f"{odd} {KEY}"), agent(None, tool_calls=[call(odd)]), result, agent(f"😀 {odd} promo {KEY}")
    chats, path = [chat(*messages, id=odd)], tmp_path / "page.html"
    outputs = [audit(chats, *each)[1] for each in (["--html", path], ["--jsonl"], ["--as-case"])]
    for output in (*outputs, page := path.read_text()):
        assert "promo" in output
        assert not any(each in output for each in (KEY[4:], "\x1b", "\u202e"))
    assert "script" not in Parsed(page).tags
    assert "promo" in Parsed(page).marked


def test_the_page_says_what_it_leaves_out(audit, tmp_path):
    audit([TWO[0]] * 5, "--html", path := tmp_path / "page.html", "--html-limit", 2)
    assert path.read_text().count('<details class="conversation') == 2
    assert "3 more are not" in path.read_text()


def test_workers_give_the_same_output_and_run_your_rules(audit, monkeypatch, tmp_path_factory):
    (rules := tmp_path_factory.mktemp("rules") / "mine.py").write_text(
        "from replycheck import rule\n@rule(level='error')\ndef no_hello(text):\n"
        "    'A greeting.'\n    return 'No' if text == 'Hello' else None\n"
    )
    monkeypatch.setattr(workers, "_MESSAGES_PER_BATCH", 1)
    chats = [each | {"id": f"{each['id']}{at}"} for at in range(10) for each in TWO]
    alone, shared = (audit(chats, "--rules", rules, "--workers", count) for count in (1, 2))
    assert alone == shared
    assert shared[2] == ""
    assert "30 of 30 turns would be refused" in shared[1]


PEAKS = """
import sys, tracemalloc
from replycheck.cli import main
from replycheck.cli.auditing import records, workers

records._MAX_FIRST_LINE = records._HEAD_BYTES = 1000
workers._MESSAGES_PER_BATCH = 10
for path in sys.argv[1:]:  # The first run pays for the imports.
    assert main(["audit", path, "--workers", "1"]) == 0
    print(tracemalloc.get_traced_memory()[1], file=sys.stderr)
    tracemalloc.stop()
    tracemalloc.start()
"""


@pytest.mark.parametrize("kind", ["array", "table"])
def test_memory_does_not_grow_with_the_file(tmp_path, kind):
    text = "Hello there. " * 100
    for count in (100, 1000):
        rows = [(at, role, text if role == "user" else "Hello") for role in ("user", "bot") for at in range(count)]
        array = json.dumps([chat(user(text), agent("Hello"))] * count)
        (tmp_path / str(count)).write_text(array if kind == "array" else table(HEADER, *rows))
    paths = [tmp_path / name for name in ("100", "100", "1000")]
    done = subprocess.run([sys.executable, "-c", PEAKS, *paths], capture_output=True, text=True, check=True)
    _, small, large = map(int, done.stderr.split())
    assert large < small + 500_000


def test_a_refusal_becomes_a_case_that_fails_until_it_is_fixed(audit, run, folder):
    chats = [chat(user("Book me in"), *shapes("done")["openai"][:2], agent(f"{BOOKED} promo"), agent("Bye"))]
    cases = audit(chats, "--as-case")[1].encode()
    assert run("eval", "-", "--config", folder, stdin=cases)[0] == 0
    status, out, err = run("eval", "-", "--config", folder, "--strict", stdin=cases)
    assert (status, err) == (1, "error: 1 of 1 cases are wrong\n")
    assert "(c, turn 2): false BANWORD;" in out
    (folder / "house.banwords.txt").write_text("other\n")
    assert run("eval", "-", "--config", folder, "--strict", stdin=cases)[0] == 0


def test_a_case_for_one_code_keeps_the_others(audit):
    chats = [chat(agent(f"promo {LINK}")), chat(agent(LINK))]
    assert json.loads(audit(chats, "--as-case", "--code", "banword")[1])["expect"] == ["UNKNOWN_LINK"]


def test_strict_does_not_pass_a_case_that_was_left_out(run):
    cases = json_lines({"text": "Hi", "expect": []}, {"text": "Hi", "expect": [], "full": True})
    status, _, err = run("eval", "-", "--strict", stdin=cases)
    assert status == 2
    assert "need --full: 1" in err


@pytest.mark.parametrize("kind", ["json", "csv"])
def test_the_transcripts_of_the_manual(found, kind):
    page = (ROOT / "docs/evaluation.md").read_text()
    assert found(page.split(f"```{kind}\n")[1].split("```")[0]) == [("c-17", 1, "BANWORD")]
