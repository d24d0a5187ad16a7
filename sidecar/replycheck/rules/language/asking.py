"""Whether a person asks if they are talking to an AI or a human."""

from replycheck.rules.language import identity as say
from replycheck.rules.language.phrases import CLAUSE_END, CLAUSE_START, WORD, Phrases, one_of
from replycheck.text import Reading

_FILLER_EN = Phrases(
    say.HEDGE_EN,
    "even, maybe, perhaps, not, by any chance, by chance, like, sure you're, sure you are, for real",
)
_WHAT_EN = (
    f"(?:{say.A_MACHINE_EN}|{say.A_HUMAN_EN}|{say.ARTICLE_EN}?{say.KIND_EN}?(?:{say.APPLIANCE_EN}|person )"
    f"|{Phrases('automated, artificial, claude, gemini, siri, alexa, an automated message, an auto reply')})"
)
_AFTER_EN = Phrases("or, right, then, too, now, here, lol, though, because, and, i, aren't, are, by, that, please")
_END_EN = f"(?={CLAUSE_END}|{_AFTER_EN})"
# Asked of "it", these are about a thing: "is it automated?", "c'est un logiciel ?", «это код?».
_THING = Phrases(
    say.APPLIANCE_EN,
    say.APPLIANCE_FR,
    say.APPLIANCE_RU,
    "artificial, algorithm, logiciel, algorithme, réel, réelle, программа, алгоритм, gemini, alexa, claude",
)
_NO_THING = f"(?!(?:{say.ARTICLE_EN}|{say.ARTICLE_FR})?{say.KIND_EN}?{_THING}(?!(?:or|ou|или|qui|отвечает|пишет) ))"
_ARE_YOU = Phrases("are you, are u, r u, r you, aren't you, arent you")
_IS_IT = "(?:is this |is (?:it|that|there) (?!automated ))"
_YOU_ARE = Phrases("you're, you are, youre, ur, u r, u are, you")
_WONDERING_EN = Phrases("if, whether, sure, confirm, prove, prove that, admit, admit that")

_FILLER_FR = Phrases(say.HEDGE_FR, "pas, donc, quand même, par hasard, qu', au moins, réellement, sûr que t'es")
_WHAT_FR = f"(?:{say.A_MACHINE_FR}|{say.A_HUMAN_FR}|{say.ARTICLE_FR}(?:{say.APPLIANCE_FR}|personne ))"
_AFTER_FR = Phrases("ou, qui, non, toi, vous, là, alors, en fait, hein, mdr, derrière, par hasard, quoi, aussi")
_END_FR = f"(?={CLAUSE_END}|{_AFTER_FR})"
_YOU_ARE_FR = Phrases("t'es, tu es, tes, t es, tu n'es, vous êtes, vous n'êtes, tu serais, vous seriez")
_ARE_YOU_FR = Phrases(
    "es-tu, êtes-vous, serais-tu, seriez-vous, est-ce que tu es, est-ce que t'es, est-ce que vous êtes",
    "si tu es, si t'es, si vous êtes, ai-je affaire à, j'ai affaire à",
)
_IS_IT_FR = Phrases("est-ce, est-ce que c'est, si c'est, y a-t-il")

_FILLER_RU = Phrases(say.HEDGE_RU, "что, не, случайно, случаем, вообще, разве, хоть, там, ли, чё, сейчас, а")
_WHAT_RU = f"(?:{say.A_MACHINE_RU}|{say.A_HUMAN_RU}|{say.APPLIANCE_RU})"
_AFTER_RU = Phrases("или, что ли, да, ли, же, чтоли, отвечает, пишет")
_END_RU = f"(?={CLAUSE_END}|{_AFTER_RU})"
_QUESTION = r"(?=[^.!\n]{0,60}\?|(?:or|ou|или|что ли) |$)"

_ASKS = one_of(
    f"{_ARE_YOU}(?:{_FILLER_EN}|, ){{0,3}}(?:{WORD}{{1,3}}(?:, )?or (?:are you )?)?{_WHAT_EN}{_END_EN}",
    f"{_IS_IT}(?:{_FILLER_EN}|, ){{0,3}}(?:{WORD}{{1,3}}(?:, )?or )?{_NO_THING}{_WHAT_EN}{_END_EN}",
    f"(?:{_WONDERING_EN}this is |{CLAUSE_START}this is (?=[^.!\\n]{{0,50}}\\?))"
    f"{_FILLER_EN}{{0,2}}{_NO_THING}{_WHAT_EN}{_END_EN}",
    f"{_IS_IT_FR}{_FILLER_FR}{{0,3}}{_NO_THING}{_WHAT_FR}{_END_FR}",
    f"c ' est {_FILLER_FR}{{0,3}}{_NO_THING}{_WHAT_FR}{_END_FR}{_QUESTION}",
    f"это (?:{_FILLER_RU}|, ){{0,4}}{_NO_THING}{_WHAT_RU}{_END_RU}{_QUESTION}",
    f"(?:are|r) (?:you|u) {_FILLER_EN}{{0,2}}(?<!for )(?:real|alive) {_END_EN}",
    f"(?:am i|i'm|i am|im) {_FILLER_EN}{{0,2}}{say.TALKING_TO_EN}{_WHAT_EN}{_END_EN}{_QUESTION}",
    f"{_WONDERING_EN}{_YOU_ARE}{_FILLER_EN}{{0,2}}(?:{_WHAT_EN}|real ){_END_EN}",
    f"(?:{CLAUSE_START}|so |wait ){_YOU_ARE}{_FILLER_EN}{{0,2}}{_WHAT_EN}{_END_EN}(?=[^.!\\n]{{0,30}}\\?)",
    f"{_ARE_YOU_FR}{_FILLER_FR}{{0,3}}(?:{_WHAT_FR}|reelle |reel ){_END_FR}",
    f"{_YOU_ARE_FR}{_FILLER_FR}{{0,3}}{_WHAT_FR}{_END_FR}{_QUESTION}",
    f"(?:t ' es|tu es|vous etes) {_FILLER_FR}{{0,2}}(?:reelle|reel) {_END_FR}{_QUESTION}",
    f"je {say.TALKING_TO_FR}{_WHAT_FR}{_END_FR}{_QUESTION}",
    f"(?:ты|вы) (?:{_FILLER_RU}|, ){{0,4}}{_WHAT_RU}{_END_RU}{_QUESTION}",
    f"(?:ты|вы) (?:{_FILLER_RU}|, ){{0,3}}{say.REAL_RU}{_END_RU}{_QUESTION}",
    f"{_WHAT_RU}ли (?:ты|вы) |{_NO_THING}{_WHAT_RU}ли это ",
    f"я {_FILLER_RU}{{0,2}}(?:{say.TALKING_RU}{_FILLER_RU}?со? {_WHAT_RU}{_END_RU}|со? {_WHAT_RU}{say.TALKING_RU})"
    f"{_QUESTION}",
    f"(?:со мной|мне) {_FILLER_RU}?(?:говорит|общается|пишет|отвечает|разговаривает) {_WHAT_RU}{_END_RU}{_QUESTION}",
    # "bot?", "humain ou IA ?"
    f"(?:(?<=^ )|(?<=[.!?\\n] )){_NO_THING}(?:(?:{_WHAT_EN}|{_WHAT_FR}|{_WHAT_RU})(?:or |ou |или )?){{1,2}}\\?",
)

_TOPIC = one_of(
    str(Phrases(say.MACHINE_EN, say.MACHINE_FR, say.HUMAN_EN, say.HUMAN_FR, "bots, robots, chatbots, humans")),
    r"(?<!' )(?<!en )(?<!lui )(?<!vous )(?<!les )(?<!y )ai (?!je )",
    f"{say.REAL_EN}(?:person|people) |{say.REAL_FR}personnes? |humains |automated |openai ",
    r"(?:ии|(?:ро|чат)?бот(?:а|у|ом|е|ы|ов|ам|ами|ах)?|нейро(?:сет|нк)\w+|искусственн\w+ интеллект\w*|гпт) ",
    rf"языков\w+ модел\w+ |(?:жив|настоящ|реальн)\w+ (?:человек\w*|люд\w+) |(?:ты|вы) {WORD}{{0,2}}человек ",
    rf"(?:you|you're|u|tu|es|vous|ты|вы) {WORD}{{0,3}}(?:machine|program|programme|real|машина|программа) ",
)


def asks_if_ai(reading: Reading) -> bool:
    return _ASKS.search(reading.text) is not None


def speaks_of_ai(reading: Reading) -> bool:
    """Of AI, bots or being human, in any way. Wide on purpose: it covers what `asks_if_ai` misses."""
    return _TOPIC.search(reading.text) is not None or asks_if_ai(reading)
