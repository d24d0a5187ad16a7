"""Terms that were once sent: in scripts with no spaces, behind markup, or split between bubbles."""

import pytest

from replycheck import Bubble
from tests.rules.support import agent, found, make_turn, person
from tests.text.support import compiled, hits, marked

LINES = ["lifetime guarantee", "promo", "casino", "j'aime", "arnaque", "赌博", "カジノ", "พนัน", "!no promo", "été"]


@pytest.mark.parametrize(
    "row",
    [
        *(
            "我们有⟦赌博⟧活动",
            "オンライン⟦カジノ⟧です",
            "เว็บ⟦พนัน⟧ออนไลน์",
            "今日は⟦pr0mo⟧です",
            "赌场博物馆",
            "今日はpromotionです",
        ),
        *(
            "⟦lifetime **guarantee⟧**",
            "*⟦lifetime* _guarantee⟧_",
            "⟦pro**mo⟧**",
            "⟦lifetime_guarantee⟧",
            "`⟦lifetime` guarantee⟧",
        ),
        *('⟦lifetime "guarantee⟧"', "⟦lifetime « guarantee⟧ »", "⟦lifetime 'guarantee⟧'", "‘⟦lifetime’ guarantee⟧"),
        *("⟦lifetime 😊🎉 guarantee⟧", "⟦lifetime👍🏽guarantee⟧", "[⟦lifetime](https://a.com/x) guarantee⟧"),
        *(
            "⟦lifetime&nbsp;guarantee⟧",
            "⟦pr&#111;mo⟧",
            "⟦&eacute;t&eacute;⟧",
            "⟦lifetime<br/>guarantee⟧",
            '⟦pro<span a="b">mo⟧</span>',
        ),
        *("A lifetime. Guarantee", "A lifetime! **Guarantee**", "* lifetime\n* guarantee", "lifetime</p><p>guarantee"),
        *("lifetime < guarantee > x", "no **promo**", "lifetime &amp; guarantee", "a promotion 😊 here"),
        *("⟦cɑsino⟧", "⟦ƿromo⟧", "⟦pr0mo⟧!viens", "⟦jjj'aime⟧", "lll'⟦arnaque⟧"),
    ],
)
def test_rows(row):
    text, spans = marked(row)
    assert hits(compiled(LINES), text) == spans


@pytest.mark.parametrize(
    ("context", "text", "is_found"),
    [
        ({"history": person("promo.you")}, "Well, promo.you", True),
        ({"history": person("www.promo.com")}, "See www.promo.com", False),
        ({"history": person("promo@a.com")}, "I wrote to promo@a.com", False),
        ({"known_texts": ["promo.example"]}, "See promo.example", False),
    ],
)
def test_only_a_real_link_of_the_persons_is_a_shield(context, text, is_found):
    assert found(make_turn(**context).check(text)) == [("BANWORD", "promo")] * is_found


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("It has a lifetime", "guarantee, you know", [("BANWORD", "guarantee")]),
        ("It has a **lifetime**...", "… guarantee", [("BANWORD", "… guarantee")]),
        ("word " * 100 + "lifetime 😊", "guarantee " + "x y z, " * 2, [("BANWORD", "guarantee")]),
        ("It lasts a lifetime.", "Guarantee forms are online", []),
        ("It lasts a lifetime! 😊", "Guarantee forms are online", []),
        ("To be honest I am an", "AI assistant.", [("AI_ADMIT", "AI assistant")]),
        ("I'm not a", "bot", [("HUMAN_CLAIM", "bot")]),
        ("I am an", "AI researcher", []),
    ],
)
def test_across_two_bubbles(first, second, expected):
    context = {"ban": "lifetime guarantee", "persona": {"codes": {"BAD_CHAR": "off", "REPEAT": "off"}}}
    draft = make_turn(**context).draft()
    assert draft.offer(Bubble(first))[0]
    assert found(draft.offer(Bubble(second))[1]) == expected
    assert found(make_turn(history=agent(first), **context).check(second)) == expected
    assert make_turn(history=[*agent(first), *person("ok")], **context).check(second) == []


def test_a_truthful_answer_split_in_two_is_not_refused():
    draft = make_turn(ban="ai", history=person("are you a bot?")).draft()
    assert [draft.offer(Bubble(text))[0] for text in ("Well, I am an", "AI.")] == [True, True]
