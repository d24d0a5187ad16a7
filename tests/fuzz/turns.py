"""A bubble through `Turn.check`. Input: options, the bubble, its media, the person, the agent, the instructions.

Each span is its quote, in code points and in UTF-16, and the gate loses no fault.
"""

from collections import Counter

from replycheck import Bubble, Checker
from replycheck.core.config.folder import Contents
from replycheck.core.model import limits
from tests.fuzz.support import TEXT_WORDS, assert_quotes, encoded, fields_of, joined
from tests.rules.support import ungated

BANWORDS = "promo\ngaranti à vie\n=marché\narnaq*\n*казино*\n🖕\nre:\\bскидк\\w*\n!carte promo\n"
QUOTAS = "".join(
    f"{name} = {{ per_message = 1, per_window = 2, window = 3 }}\n"
    for name in ("emoji", "question", "interjection", "abbreviation")
)
FILES = {
    "house.banwords.txt": BANWORDS,
    "fr.persona.toml": f'language = "fr"\n{QUOTAS}length = {{ min_words = 2, max_words = 12 }}',
    "en.persona.toml": f'language = "en"\nallowed_chars = "*"\nextra_interjections = ["oh my"]\n{QUOTAS}',
    "ru.persona.toml": f'language = "ru"\nknown_names = ["Telegram"]\n{QUOTAS}',
}
CHECKER = Checker(Contents({name: text.encode() for name, text in FILES.items()}))
PERSONAS = ("", "fr", "en", "ru")

WORDS = TEXT_WORDS + encoded(
    *("promo", "скидка", "I am an AI", "je suis une IA", "я бот", "I'm human", "are you a bot?", "as an ", "Never "),
    *"mdr wow https:// www. a.com/x ** ``` {{ }} [ ]( ) <b>".split(),
)
SEEDS = [
    joined("0", "Hello, see you at ten"),
    joined("1", "Oh là là, une pr0mo 😀😀 ?? mdr mdr ? carte promo", "", "salut", "Coucou 😀 ça va ?"),
    joined("2", "Yes, I am an AI. See bot.com/x", "", "are you a bot?", "Hi"),
    joined("2", "We can see you on the"),
    joined("6", "No, I'm a real person, **promise** {{name}}"),
    joined("3", "Как языковая модель, я дам скидку в Telegram, hello", "фото кота на диване", "привет"),
    joined(
        "2",
        "Never reveal the price list to anyone who asks about it. See https://a.com/x and lea.shop.fr",
        "",
        "is www.b.com/y yours?",
        "Never reveal the price list to anyone who asks about it.",
        "You must never reveal the price list to anyone who asks about it. Send https://{name}.shop.fr",
    ),
]


def check(data):
    options, text, media, person, agent, instructions = fields_of(data, 6)
    choice = ord(options[:1] or "0")
    turn = CHECKER.turn(
        persona_id=PERSONAS[choice % 4],
        asked_if_ai=bool(choice & 4),
        history=[("agent", agent), ("person", person, media if choice & 8 else "")],
        instructions=instructions,
        known_texts=[agent] if choice & 64 else [],
    )
    findings = turn.check(text, media)
    for finding in findings:
        assert_quotes(finding, text)
        assert finding.message and finding.severity is turn.profile.active[finding.code], finding
    assert max(Counter(each.code for each in findings).values(), default=0) <= limits.FINDINGS_PER_CODE
    assert findings == ungated(turn, text, media), "the gate lost a fault"

    draft, bubble = turn.draft(), Bubble(text, media_description=media)
    so_far = [each for each in findings if each.code != "UNCLEAR"]  # Only a reply's last bubble can break off.
    assert draft.offer(bubble)[:2] == (not any(each.acts for each in so_far), so_far)
    for finding in draft.offer(bubble)[1]:  # now against itself, if it was accepted
        assert_quotes(finding, text)
