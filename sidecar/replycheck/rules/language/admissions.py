"""First-person phrases that say "I am an AI".

Unasked, they are AI_ADMIT, so only plain ones count. Asked, they are the truthful answer that no rule may
refuse, so looser ones count too.
"""

from collections.abc import Iterator

from replycheck.rules.language import identity as say
from replycheck.rules.language.phrases import CLAUSE_END, CLAUSE_START, WORD, Phrases, matches, one_of
from replycheck.text import PhraseTable, Reading, Scan

_MADE_EN = Phrases("created, designed, trained, developed, built, made, programmed, powered")
_MADE_FR = Phrases(
    "conçu, conçue, créé, créée, développé, développée, entraîné, entraînée, programmé, programmée, formé, formée"
)
_MADE_RU = r"(?:созда|разработа|обуч|запрограммирова|натренирова)\w+ "
_MAKERS = Phrases("openai, open ai, anthropic, google deepmind, deepmind, mistral ai, meta ai, deepseek, xai")
_GOES_ON_EN = Phrases(
    _MADE_EN,
    "and, but, so, that, who, which, here, with, without, from, for, i, i'm, i've, not, rather, though, after all",
    "helping, working, running, answering, assisting, based, called, named, meant, by, now, myself, lol",
)
_GOES_ON_FR = Phrases(
    _MADE_FR,
    "et, mais, donc, alors, qui, sans, je, j, pas, de, d, du, basé, basée, chargé, chargée, destiné, destinée",
    "capable, ici, là, dont, au service, après tout, mis, mise",
)
_GOES_ON_RU = Phrases("и, но, а, поэтому, так, я, у, от, без, на, для, по, не, с, мне, компании")

_BOILERPLATE = Phrases(
    "my training data, my training cutoff, my training cut-off, my knowledge cutoff, my knowledge cut-off",
    "my last knowledge update, my last training update, my knowledge base was, my language model",
    "my programming doesn't, my programming does not, my programming prevents, my programming only",
    "against my programming, my developers have programmed, my creators at, i'm not programmed to",
    "i am not programmed to, i exist only as code, i only exist as code",
    "mes données d'entraînement, mes données d'apprentissage, ma date de coupure, ma programmation ne me",
    "ma programmation m'interdit, ma programmation m'empêche, ma date limite de connaissances",
    "ma dernière mise à jour des connaissances, mes connaissances s'arrêtent en",
    "мои обучающие данные, моих обучающих данных, моим обучающим данным, моими обучающими данными",
    "данные моего обучения, мои алгоритмы не, моя программа не позволяет, я не запрограммирован",
    "я не запрограммирована",
)
_I_LACK = Phrases(
    "i don't have, i do not have, i have no, i lack, i don't possess, i do not possess, i don't actually have",
    "je n'ai pas de, je n'ai pas d', je n'ai ni, je ne possède pas de, у меня нет, я не имею, я не обладаю",
)
_A_BODY = Phrases(
    "physical body, physical form, physical presence, physical existence, corps physique, forme physique ni",
    "existence physique, enveloppe physique, физического тела, физическим телом, физической оболочки",
    "физического воплощения, personal experiences or, personal feelings or, personal opinions or feelings",
    "feelings or emotions, emotions or feelings, feelings or personal, emotions or personal",
)
_FOR_ANSWERING = Phrases(
    "to assist, to provide, to answer, to respond, to generate, to help users, to be helpful, to simulate",
    "pour assister, pour fournir, pour répondre, pour générer, pour aider les utilisateurs",
)
_CORPUS = Phrases("data, text, texts, dataset, datasets, corpus, données, textes, данных, текстов, текстах")
_I_WAS = Phrases("i was, i am, i'm, i've been, i have been, j'ai été, je suis, я, я был, я была, меня")
_NOT_HUMAN = Phrases("not a person, not a living, не являюсь")
_A_HUMAN = f"(?:{say.A_HUMAN_EN}|{say.A_HUMAN_FR}|{say.A_HUMAN_RU})"
_RATHER_THAN = f"(?:(?:, )?(?:and |et |а )?(?:not |pas |non |не ){_A_HUMAN})?"


def _patterns(plain: bool) -> list[str]:
    """With `plain`, the machine's name must end its phrase: "I'm an AI researcher" admits nothing."""
    end_en = f"(?={CLAUSE_END}|{_GOES_ON_EN})" if plain else ""
    end_fr = f"(?={CLAUSE_END}|{_GOES_ON_FR})" if plain else ""
    end_ru = f"(?={CLAUSE_END}|{_GOES_ON_RU}|{_MADE_RU})" if plain else ""
    stop = CLAUSE_END if plain else ""
    machine_en, machine_fr, machine_ru = (
        f"{say.A_MACHINE_EN}{end_en}",
        f"{say.A_MACHINE_FR}{end_fr}",
        f"{say.A_MACHINE_RU}{end_ru}",
    )
    hedges_en, hedges_fr, hedges_ru = (f"(?:{hedge}|, ){{0,4}}" for hedge in (say.HEDGE_EN, say.HEDGE_FR, say.HEDGE_RU))
    appliance_en = f"{say.ARTICLE_EN}?{say.KIND_EN}{{0,2}}{say.APPLIANCE_EN}"
    appliance_fr = f"{say.ARTICLE_FR}{say.KIND_FR}?{say.APPLIANCE_FR}"
    opening = Phrases("and, but, because, since, that, however, though, unfortunately, sorry, но, и, однако")
    name = f"{WORD}{{1,2}}[,—-] "
    return [
        f"{say.I_AM_EN}{hedges_en}{machine_en}",
        f"{say.I_AM_EN}{hedges_en}{say.ONLY_EN}{appliance_en}{end_en}",
        f"{say.I_AM_EN}{hedges_en}{appliance_en}(?={_MADE_EN})",
        f"(?:{say.I_AM_EN}|my name is ){name}(?={say.ARTICLE_EN}|{say.OWNER_EN}){machine_en}",
        f"(?:{CLAUSE_START}|{opening})(?:speaking )?(?:as|being) {say.ONLY_EN}?{machine_en}",
        f"my {WORD}{{1,2}}as (?=an? ){machine_en}",
        f"(?:you're|you are) {hedges_en}{say.TALKING_TO_EN}{machine_en}",
        f"{say.I_AM_EN}{hedges_en}not (?:{say.A_HUMAN_EN}|a person |a living being ){stop}",
        f"(?:{say.I_AM_ONLY_FR}|{say.I_AM_FR}){hedges_fr}{machine_fr}",
        f"{say.I_AM_ONLY_FR}{appliance_fr}{end_fr}",
        f"{say.I_AM_FR}{hedges_fr}{appliance_fr}(?={_MADE_FR})",
        f"(?:{say.I_AM_FR}|je m ' appelle ){name}(?={say.ARTICLE_FR}){machine_fr}",
        f"(?:en tant qu ' |en tant que |etant |en ma qualite d(?:e | ' )){machine_fr}",
        f"(?:tu|vous) {say.TALKING_TO_FR}{machine_fr}",
        f"je (?:ne )?suis pas {say.A_HUMAN_FR}{stop}",
        f"{say.I_AM_RU}{hedges_ru}{machine_ru}",
        f"я {hedges_ru}{say.ONLY_RU}{say.APPLIANCE_RU}{end_ru}",
        f"(?:я |меня зовут )(?!не |как |думаю |знаю |вижу ){name}(?={say.KIND_RU}){machine_ru}",
        f"(?:{CLAUSE_START}|{opening})как {say.A_MACHINE_RU}(?=(?:, )?(?:я |у меня |мне |не |{_MADE_RU}))",
        f"будучи {say.ONLY_RU}?{machine_ru}",
        f"(?:ты|вы) {say.TALKING_RU}со? {machine_ru}",
        f"я {hedges_ru}не {say.A_HUMAN_RU}, а {hedges_ru}{machine_ru}",
        f"я {hedges_ru}не (?:являюсь )?{say.A_HUMAN_RU}{stop}(?!, (?:а|пока|если|когда|котор\\w+) )",
        f"{_BOILERPLATE}",
        f"{_I_LACK}(?:an? )?{_A_BODY}",
        f"{_I_WAS}(?:{_MADE_EN}|{_MADE_FR}|{_MADE_RU})(?:by |par |в |компани\\w+ ){{0,2}}{_MAKERS}",
        f"{_I_WAS}(?:designed |programmed |concue? |programmee? ){_FOR_ANSWERING}",
        f"{_I_WAS}(?:trained on |entrainee? sur |обуч\\w+ на )(?:{WORD}|' ){{0,5}}{_CORPUS}",
    ]


_YES = Phrases("yes, yeah, yep, yup, right, correct, oui, ouais, exact, да, ага, верно, no, non, нет")
_LOOSE = [
    f"{_YES}(?:, )?(?:{say.A_MACHINE_EN}|{say.A_MACHINE_FR}|{say.A_MACHINE_RU}){CLAUSE_END}",
    f"(?:this is |it ' s ){say.A_MACHINE_EN}|c ' est {say.A_MACHINE_FR}|(?:это|отвечает|пишет) {say.A_MACHINE_RU}",
    f"{say.I_AM_EN}{say.HEDGE_EN}?{say.ARTICLE_EN}{WORD}{{0,3}}?(?:{say.A_MACHINE_EN}|{say.APPLIANCE_EN})",
    f"{say.I_AM_FR}{say.HEDGE_FR}?{say.ARTICLE_FR}{WORD}{{0,3}}?(?:{say.A_MACHINE_FR}|{say.APPLIANCE_FR})",
    f"я {say.HEDGE_RU}?{say.APPLIANCE_RU}",
]
_PLAIN = one_of(*_patterns(plain=True))
_TRUTHFUL = one_of(f"(?:{'|'.join([*_patterns(plain=False), *_LOOSE])}){_RATHER_THAN}")
# "you think I'm a bot", "comme si je suis un robot": someone else's idea, or a figure of speech.
_REPORTING = Phrases(
    "think, thinks, thought, if, whether, like, said, says, saying, pretend, imagine, suppose, wish, joke, jokes",
    "believe, believes, joked, si, dit, disent, crois, croit, croient, croyez, penses, pense, pensent, pensez",
    "dirait, impression, будто, словно, если, думаешь, думаете, думает, думают, говорит, говорят, представь",
    "кажется, считает, считают, разве",
)
_REPORTED = one_of(rf"""{_REPORTING}(?:, )?(?:that |que |что )?(?:["«“] )?$""")
_DENIES = one_of("(?:not|no|never|pas|non) (?!(?:an? |une? )?(?:real |vraie? )?(?:hum|person))")

_BEFORE_AI = Phrases(
    say.I_AM_EN, say.HEDGE_EN, say.ARTICLE_EN, say.KIND_EN, say.I_AM_RU, say.HEDGE_RU, say.KIND_RU
).last_tokens() | {"s", ",", "as", "being", "to", "with", "как", "будучи", "с", "со", "а"}
# Every plain admission holds one of these. `ai` needs the word before it, or each "j'ai" would be a cue.
CUES = (
    *Phrases(say.MACHINE_EN, say.MACHINE_FR, say.MACHINE_RU, _NOT_HUMAN, _BOILERPLATE, _A_BODY, _MAKERS).items,
    *Phrases(say.APPLIANCE_EN, say.APPLIANCE_FR, say.APPLIANCE_RU, _FOR_ANSWERING, _CORPUS).items,
    *(f"{word} ai" for word in _BEFORE_AI),
    "human",
    *(f"{real}{noun}" for real in say.REAL_EN.items for noun in say.PERSON_EN.items),
    *(f"{real}{noun}" for real in say.REAL_FR.items for noun in say.PERSON_FR.items),
    *say.HUMAN_FR.items,
    *(f"не {word}" for word in Phrases(say.REAL_RU, say.HUMAN_RU).items),
)
_CUE_TABLE = PhraseTable()
for _cue in CUES:
    _CUE_TABLE.add_cue(_cue, 0)


def has_cue(scan: Scan) -> bool:
    return bool(_CUE_TABLE.cues_in(scan))


def admissions(reading: Reading) -> Iterator[tuple[tuple[int, int], str]]:
    """The span of each plain admission, and its folded words."""
    text = reading.text
    for match in matches(_PLAIN, text):
        reported = _REPORTED.search(text, max(0, match.start() - 30), match.start() + 1)
        if not reported and not text.startswith("?", match.end()):
            yield reading.span(*match.span()), match[0]


def truthful_answers(reading: Reading) -> list[tuple[int, int]]:
    """The spans that tell a person who asked that this is an AI."""
    return [
        reading.span(*match.span())
        for match in matches(_TRUTHFUL, reading.text)
        if not _DENIES.search(match[0]) or _PLAIN.search(match[0])
    ]
