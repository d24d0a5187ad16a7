"""Every named pattern against its own examples, and against what is derived from it."""

import random

import pytest

from replycheck.core.languages import actions, admissions, agreement, asking, claims
from replycheck.core.languages.folders import LANGUAGES
from replycheck.core.languages.patterns.cues import CueFinder
from replycheck.core.languages.patterns.notation import Notation
from replycheck.core.languages.phrasebook import Phrasebook
from replycheck.core.text import Scan
from tests.languages.support import read, sample

LISTS = {"lexicon", "words", "parts", "endings", "asking", "forms", "agreement_words", "agreement_parts"}
LISTS |= {
    "calendar",
    "calendar_phrases",
    "cldr",
    "debris",
    "ids",
    "telltales",
    "language_requests",
    "language_names",
    "courtesies",
    "actions",
    "endings_of_text",
    *agreement.KINDS,
}
PLAIN_KINDS = [
    *("identity", "boilerplate", "reported", "negated", "contrast", "excuse", "after_yes_or_no"),
    *("human", "not_a_machine", "unclaimed", "retold", "seeming", "figurative", "topic", "question", "directive"),
    *("imperative", "obligation", "policy_heading", "belongings", "repeat_request", "list_request", "stage_direction"),
    *("training", "model", "trained", "introduction", "insistence", "disclose", "forbidding", "withheld"),
    *("human_answer", "word_that_leads_on"),
    *(
        "own_action",
        "further_action",
        "action_state",
        "action_done",
        "action_under_way",
        "unasserted",
        "unasserted_after",
    ),
    *("stall", "patience", "promise", "follow_up", "up_to_the_person", "proposal", "assent", "status_question"),
    *("closing_question", "success_sign", "setback", "how_question", "job"),
]
BOOKS = [Phrasebook(*PLAIN_KINDS), Phrasebook("answer", asked=True)]
AFTER_A_HIT = {"contrast", "excuse", "figurative", "trained", "introduction"}


def each_pattern(*books):
    return pytest.mark.parametrize(
        ("book", "pattern"), [pytest.param(book, each, id=each.name) for book in books for each in book.patterns]
    )


@each_pattern(*BOOKS)
def test_examples(book, pattern):
    find = pattern.regex.match if pattern.kind in AFTER_A_HIT else pattern.regex.search
    assert set(pattern.entry) == {"pattern", "matches", "misses"}
    assert pattern.entry["matches"]
    assert pattern.entry["misses"]
    assert [text for text in pattern.entry["matches"] if not find(read(text))] == []
    assert [text for text in pattern.entry["misses"] if find(read(text))] == []


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
def test_no_table_goes_unread(language):
    assert language.tables.keys() <= {*LISTS, *PLAIN_KINDS, "cutting", "answer", "values", "number_words"}
    assert set(language.table("asking")) <= set(asking.PARTS)
    assert not language.table("words").keys() & language.table("parts").keys()


def matching_texts(pattern):
    rng = random.Random(pattern.name)
    texts = [sample(pattern.tree, rng) for _ in range(60)] + pattern.entry["matches"]
    return [text for text in texts if pattern.regex.search(read(text))]


@each_pattern(admissions.PLAIN, claims.PLAIN, actions.REPORTS, actions.SIGNS, actions.STALLS, actions.PROMISES)
def test_whatever_matches_holds_a_cue(book, pattern):
    texts, cues = matching_texts(pattern), pattern.cues()
    assert len(texts) > len(pattern.entry["matches"])
    assert [text for text in texts if not any(f" {cue} " in read(text) for cue in cues)] == []
    assert [text for text in texts if not book.has_cue(Scan(text))] == []


@each_pattern(*BOOKS, admissions.TRUTHFUL)
def test_a_pattern_is_run_on_whatever_it_matches(book, pattern):
    assert [text for text in matching_texts(pattern) if pattern not in book.candidates(read(text))] == []


@pytest.mark.parametrize(
    ("pattern", "cues"),
    [
        ("i am [a] robot", {"robot"}),
        ("[i] am [a] (robot | ai)", {"robot", "am ai", "a ai"}),
        ("<word> ai (?= here)", {"ai here"}),
        ("i am a (?asked toaster) | droid", {"droid"}),
    ],
)
def test_cues(pattern, cues):
    assert CueFinder(["i", "am", "a", "here"], ["ai"]).cues(Notation({}, {}, {}).parse(pattern, asked=False)) == cues


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("i (am", "brackets"),
        ("i am]", "brackets"),
        ("i <is>", "no list or part named <is>"),
        ("бот~case", "no endings named case"),
        ("{1,2} a", "no count"),
        ("(?<! [a]) b", "only look back"),
        ("(?odd a)", "cannot open"),
        ("<word> [bot]", "nothing could trigger"),
    ],
)
def test_a_bad_pattern_is_refused(pattern, cause):
    with pytest.raises(ValueError, match=cause):
        CueFinder([], []).cues(Notation({}, {}, {}).parse(pattern, asked=False))
