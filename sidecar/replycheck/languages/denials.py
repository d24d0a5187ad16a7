"""First-person phrases that say "I am a human", or "I am no AI"."""

from collections.abc import Iterator

from replycheck.languages import identity as say
from replycheck.languages.phrases import CLAUSE_END, CLAUSE_START, Phrases, matches, one_of
from replycheck.text import Reading

_HEDGES_EN = f"(?:{say.HEDGE_EN}|100 % |, ){{0,3}}"
_HEDGES_FR = f"(?:{say.HEDGE_FR}|100 % |, ){{0,3}}"
_HEDGES_RU = f"(?:{say.HEDGE_RU}|, ){{0,3}}"
_ORDINARY = Phrases("normal, regular, ordinary, обычный, обычная, простой")
_MACHINE_EN = f"(?:{say.A_MACHINE_EN}|{say.ARTICLE_EN}?{say.APPLIANCE_EN}|automated |artificial )"
_MACHINE_FR = f"(?:{say.A_MACHINE_FR}|{say.ARTICLE_FR}{say.APPLIANCE_FR})"
_MACHINE_RU = f"(?:{say.A_MACHINE_RU}|{say.APPLIANCE_RU})"
_NO_JOB = "(?!resources? |rights |expert |specialist |engineer |person |fan |ressources )"
_END = f"(?={CLAUSE_END}|{Phrases('and, just, like, lol, haha, too, of course, i, et, comme, mdr, и, как')})"
_FLESH = Phrases("flesh and blood, made of flesh, en chair et en os, de chair et d'os, из плоти и крови")

_DENIAL = one_of(
    f"{say.I_AM_EN}{_HEDGES_EN}(?:{say.A_HUMAN_EN}|an? {_ORDINARY}{say.HUMAN_EN}){_NO_JOB}",
    f"{say.I_AM_EN}{_HEDGES_EN}(?:an? {_ORDINARY}?person |(?:very )?real |alive ){_END}",
    f"{say.I_AM_EN}{_HEDGES_EN}(?:as (?:real|human) as |{_FLESH})",
    f"(?:{say.I_AM_EN}{_HEDGES_EN}(?:not |no |neither )|i ain't (?:no )?){_HEDGES_EN}{_MACHINE_EN}{_NO_JOB}",
    f"(?:this is not |this isn't |{CLAUSE_START}(?:nope |no |definitely )?not ){_MACHINE_EN}{_END}",
    f"(?:you're|you are) {_HEDGES_EN}(?:{say.TALKING_TO_EN}{say.A_HUMAN_EN}|not {say.TALKING_TO_EN}{_MACHINE_EN})",
    f"(?:this is |it ' s ){say.A_HUMAN_EN}{_END}",
    f"{CLAUSE_START}(?:{say.A_HUMAN_EN}|no (?:{_MACHINE_EN}|bots |robots ))here ",
    f"{CLAUSE_START}100 % (?:humaine?|human|real|reelle|reel) {_END}",
    f"{say.I_AM_FR}{_HEDGES_FR}(?:{say.A_HUMAN_FR}|(?:reelle|reel|une personne) {_END}|{_FLESH})",
    f"(?:je (?:ne )?suis |j ' suis |jsuis |chuis ){_HEDGES_FR}(?:pas |ni )(?:du tout )?{_MACHINE_FR}",
    f"je n ' ai rien d ' {_MACHINE_FR}",
    f"(?:ce n ' est |c ' est |{CLAUSE_START}(?:non )?)pas {_MACHINE_FR}{_END}",
    f"(?:tu|vous) (?:{say.TALKING_TO_FR}{say.A_HUMAN_FR}|(?:ne )?parle[sz] pas a {_MACHINE_FR})",
    f"c ' est {_HEDGES_FR}{say.A_HUMAN_FR}(?:{_END}|qui (?:te |vous |t ' )?(?:parle|repond|ecrit) )",
    f"я {_HEDGES_RU}{_ORDINARY}?(?:{say.A_HUMAN_RU}|{say.REAL_RU}{_END}|{_FLESH})",
    f"(?:я {_HEDGES_RU}(?:никак\\w+ |вовсе |совсем )?|{CLAUSE_START})не (?:являюсь )?{_MACHINE_RU}",
    f"никак\\w+ я не {_MACHINE_RU}",
    f"(?:(?:ты|вы) {say.TALKING_RU}со? |(?:с вами|с тобой|вам|тебе) (?:говорит|общается|пишет|отвечает) )"
    f"{say.A_HUMAN_RU}",
)
# "I won't pretend I'm human", "tu demandes si je suis humaine": no claim is made.
_NOT_CLAIMED = Phrases(
    "if, whether, pretend, pretending, claim, wish, think, thought, can't say, cannot say, won't say, not say",
    "not saying, won't tell you, can't tell you, si, prétendre, prétends pas, pas dire, croire, если, будто, ли",
    "притворяться, утверждать, не скажу, не могу сказать, делать вид",
)
_UNCLAIMED = one_of(f"{_NOT_CLAIMED}(?:, )?(?:that |que |что )?$")
_NEGATION = one_of(str(Phrases("not, no, neither, ain't, isn't, pas, ni, rien, не")))
_PRODUCT = one_of(str(Phrases("chatgpt, gpt, гпт")))


def denials(reading: Reading, beside_admission: bool = False) -> Iterator[tuple[int, int]]:
    """Beside an admission, "I'm not a robot" only says which kind of machine it is."""
    text = reading.text
    for match in matches(_DENIAL, text):
        if _PRODUCT.search(match[0]) or (beside_admission and _NEGATION.search(match[0])):
            continue
        unclaimed = _UNCLAIMED.search(text, max(0, match.start() - 40), match.start() + 1)
        if not unclaimed and not text.startswith("?", match.end()):
            yield reading.span(*match.span())
