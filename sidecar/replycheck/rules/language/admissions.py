"""First-person phrases that say "I am an AI".

Unasked, they are AI_ADMIT, so only plain ones count. Asked, they are the truthful answer that no rule may
refuse, so looser ones count too.
"""

from collections.abc import Iterator

from replycheck.rules.language import identity as say
from replycheck.rules.language.cues import Cues
from replycheck.rules.language.phrases import CLAUSE_END, CLAUSE_START, WORD, Phrases, matches, one_of
from replycheck.text import Reading, Scan

_MADE_EN = Phrases("created, designed, trained, developed, built, made, programmed, powered")
_MADE_FR = Phrases(
    "conçu, conçue, créé, créée, développé, développée, entraîné, entraînée, programmé, programmée, formé, formée"
)
_MADE_RU = r"(?:созда|разработа|обуче|запрограммирова|натренирова)н\w* "
_MAKERS = Phrases("openai, open ai, anthropic, google deepmind, deepmind, mistral ai, meta ai, deepseek, xai")
# What may follow the machine's name. After "and" comes a clause, not a second field of work.
_GOES_ON_EN = Phrases(
    _MADE_EN,
    "but, so, that, who, which, here, with, without a, without any, without feelings, without emotions, from, for",
    "i, i'm, i've, not, rather, though, after all, helping, working, running, answering, assisting, based, called",
    "named, meant, by, myself, lol, and i, and i'm, and i've, and my, and do, and don't, and can, and can't",
    "and cannot, and have, and am, and not, and as, and so, and therefore, and thus, and lack, and it",
)
_GOES_ON_FR = Phrases(
    _MADE_FR,
    "et, mais, donc, alors, qui, je, j, pas, de, d, du, basé, basée, chargé, chargée, destiné, destinée, capable",
    "ici, là, dont, au service, après tout, mis, mise, sans corps, sans émotions, sans sentiments, sans accès",
)
# «Я нейросеть для фото использую»: only a noun that cannot be the object may go on with a preposition.
_GOES_ON_RU = (
    f"{Phrases('но, а, поэтому, так что, я, у меня, от, мне, компании, не человек')}"
    f"|и {Phrases('я, у меня, мне, поэтому, могу, не могу, не умею, не имею, не обладаю, не испытываю, не человек')}"
    f"|(?:(?<=бот )|(?<=ник )|(?<=ница )|(?<=ент )|(?<=модель )){Phrases('и, без, на, для, по, с')}"
)
_ENDS = f"{CLAUSE_END}(?![/&+])"  # "an AI/ML engineer"
_SENTENCE_START = r"(?:(?<=^ )|(?<=[^\w', ] ))"
# Between "I'm" and a comma, these are not a name: "I'm sorry, the chatbot made a mistake".
_NO_NAME = Phrases(
    "sorry, sure, afraid, curious, not, so, really, very, here, back, good, fine, ok, okay, in, done, serious, glad",
    "désolé, désolée, sûr, sûre, pas, là, navré, navrée, curieux, curieuse, vraiment, très, bien, content, contente",
    "не, как, думаю, знаю, вижу, помню, понимаю, проверила, проверил, поняла, понял",
)
_NO_KIND = Phrases(
    say.HUMAN_EN,
    say.HUMAN_FR,
    say.PERSON_EN,
    say.PERSON_FR,
    "of, with, without, using, in, on, at, for, about, and, or, a, an, the, de, du, avec, sans, en, et, ou, un, une",
)
_ANY_KIND = f"((?:(?!{_NO_KIND}){WORD}){{0,3}}?)"

# "My training data" alone may be a runner's.
_BOILERPLATE = Phrases(
    "based on my training data, according to my training data, my training data only, my training data goes up",
    "my training data ends, my training data doesn't include, my training data does not include",
    "my training data cutoff, beyond my training data, outside my training data, part of my training data",
    "not in my training data, my training cutoff, my training cut-off, my knowledge cutoff, my knowledge cut-off",
    "my last knowledge update, as of my last training, my knowledge base was",
    "my programming doesn't, my programming does not, my programming prevents, my programming only",
    "against my programming, my developers have programmed, my creators at",
    "i'm not programmed to feel, i am not programmed to feel, i'm not programmed to have, i am not programmed to have",
    "i exist only as code, i only exist as code",
    "selon mes données d'entraînement, d'après mes données d'entraînement, mes données d'entraînement s'arrêtent",
    "mes données d'entraînement ne vont, mes données d'apprentissage, ma programmation ne me",
    "ma programmation m'interdit, ma programmation m'empêche, ma date limite de connaissances",
    "ma dernière mise à jour des connaissances, ma date de coupure des connaissances",
    "мои обучающие данные, моих обучающих данных, моим обучающим данным, моими обучающими данными",
    "данные моего обучения, мои алгоритмы не, я не запрограммирован, я не запрограммирована",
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
_DESIGNED = Phrases("designed, programmed, conçu, conçue, programmé, programmée")
_TRAINED_ON = Phrases("trained on, entraîné sur, entraînée sur, обучен на, обучена на, обучали на, обучили на")
_CORPUS = Phrases("data, text, texts, dataset, datasets, corpus, données, textes, данных, текстов, текстах")
_I_WAS = Phrases("i was, i am, i'm, i've been, i have been, j'ai été, je suis, я, я был, я была, меня")
_NOT_HUMAN_EN = Phrases(
    "not human, not a human, not a human being, not a person, not a real person, not a real human, not a living being",
    "not a real human being, not an actual person, not an actual human, not a living person, not a live person",
)
_NOT_HUMAN_FR = Phrases(
    "pas humain, pas humaine, pas un humain, pas une humaine, pas un être humain, pas une vraie personne",
    "pas un vrai humain, pas une personne réelle, pas un véritable humain, pas une personne humaine",
)
_NOT_HUMAN_RU = Phrases(
    "не человек, не живой человек, не настоящий человек, не реальный человек, не являюсь человеком",
    "не являюсь живым человеком, не являюсь реальным человеком, не являюсь настоящим человеком",
)
_A_HUMAN = f"(?:{say.A_HUMAN_EN}|{say.A_HUMAN_FR}|{say.A_HUMAN_RU})"
_RATHER_THAN = f"(?:(?:, )?(?:and |et |а )?(?:not |pas |non |не ){_A_HUMAN})?"


def _patterns(plain: bool) -> list[str]:
    """With `plain`, the machine's name must end its phrase: "I'm an AI researcher" admits nothing."""

    def if_plain(pattern: str) -> str:
        return pattern if plain else ""

    end_en = if_plain(f"(?={_ENDS}|{_GOES_ON_EN})")
    end_fr = if_plain(f"(?!de pres )(?={_ENDS}|{_GOES_ON_FR})")
    end_ru = if_plain(f"(?={_ENDS}|{_GOES_ON_RU}|{_MADE_RU})")
    stop = if_plain(CLAUSE_END)
    machine_en, machine_fr, machine_ru = (
        f"{say.A_MACHINE_EN}{end_en}",
        f"{say.A_MACHINE_FR}{end_fr}",
        f"{say.A_MACHINE_RU}{end_ru}",
    )
    # «Я программой не пользуюсь»: the instrumental says what one is only after «являюсь».
    nominative_ru = f"{say.A_MACHINE_RU}(?<!ом )(?<!ой )(?<!ью ){end_ru}"
    hedges_en, hedges_fr, hedges_ru = (f"(?:{hedge}|, ){{0,4}}" for hedge in (say.HEDGE_EN, say.HEDGE_FR, say.HEDGE_RU))
    appliance_en = f"(?:an? )?{say.KIND_EN}{{0,2}}{say.APPLIANCE_EN}"
    appliance_fr = f"une? {say.KIND_FR}?{say.APPLIANCE_FR}"
    opening = Phrases("and, but, because, since, that, however, though, unfortunately, sorry, но, и, однако")
    name = f"(?!{_NO_NAME})({WORD}{{1,2}})[,—-] "
    # "I'm calling, the bot made a mistake" is about another one.
    another = if_plain("(?!(?:the|le|l ') (?:bot|robot|chatbot|algorithme?|logiciel|ia|ai(?! assistant)) )")
    helper_ru = if_plain("(?:(?<=ник )|(?<=ница )|(?<=ент ))")
    # "As a chatbot, Siri is poor" is about Siri: the writer must be the subject of what follows.
    aside = r"(?:[^,.!?\n]{0,80}, ){0,2}?"
    of_me_en = if_plain(f"(?:(?<=language model )|(?=[.!]|$|{aside}(?:i|i'm|i've|i'd|i'll|im|my) ))")
    of_me_fr = if_plain(f"(?=[.!]|$|{aside}(?:je|j|mon|ma|mes|il (?:ne )?m) )")
    # «Без кофе я не человек» is a figure of speech, so nothing may stand before it in its clause.
    alone = if_plain(f"(?:{CLAUSE_START}|{opening}|{Phrases('mais, car, et, ведь, well, no, non, нет')})")
    return [
        f"{say.I_AM_EN}{if_plain('(?!basically a robot )')}{hedges_en}{machine_en}",
        f"{say.I_AM_EN}{hedges_en}{say.ONLY_EN}{appliance_en}{end_en}",
        f"{say.I_AM_EN}{hedges_en}(?=an? ){appliance_en}(?={_MADE_EN})",
        f"(?:{say.I_AM_EN}|my name is ){name}{another}(?={say.ARTICLE_EN}|{say.OWNER_EN}){machine_en}",
        f"(?:{CLAUSE_START}|{opening})(?:speaking )?(?:as|being) {say.ONLY_EN}?(?={say.ARTICLE_EN})"
        f"{machine_en}{of_me_en}",
        f"my (?:role|job|purpose|goal|function|nature|limits|limitations|abilities|capabilities|capacity|programming) "
        f"as (?=an? ){machine_en}",
        f"(?:you're|you are) {hedges_en}{say.TALKING_TO_EN}(?:(?<= to )|(?<= with )){machine_en}",
        f"{alone}{say.I_AM_EN}{hedges_en}{_NOT_HUMAN_EN}{stop}",
        # "Je suis l'algorithme" means "I follow it".
        f"(?:{say.I_AM_ONLY_FR}|{say.I_AM_FR}){hedges_fr}(?!l ' algorithme |le logiciel ){machine_fr}",
        f"{say.I_AM_ONLY_FR}{appliance_fr}{end_fr}",
        f"{say.I_AM_FR}{hedges_fr}{appliance_fr}(?={_MADE_FR})",
        f"(?:{say.I_AM_FR}|je m ' appelle ){name}{another}(?={say.ARTICLE_FR}){machine_fr}",
        f"(?:en tant qu ' |en tant que |etant |en ma qualite d(?:e | ' )){machine_fr}{of_me_fr}",
        f"(?:tu|vous) {say.TALKING_TO_FR}{machine_fr}",
        f"{alone}je (?:ne )?suis {_NOT_HUMAN_FR}{stop}",
        f"я {hedges_ru}{nominative_ru}",
        f"(?:я )?явля(?:юсь|ясь) {hedges_ru}{machine_ru}",
        f"я {hedges_ru}{say.ONLY_RU}{say.APPLIANCE_RU}{stop}",
        f"(?:я |меня зовут ){name}(?={say.KIND_RU}){nominative_ru}{helper_ru}",
        f"(?:{_SENTENCE_START}|{opening}(?:, )?|(?:к сожалению|извини(?:те)?|прости(?:те)?) , )"
        f"как (?!робот ){say.A_MACHINE_RU}"
        f"(?=(?:, )?(?:я |у меня |мне |не могу |не имею |{_MADE_RU}))",
        f"будучи {say.ONLY_RU}?{machine_ru}",
        f"(?:ты|вы) {say.TALKING_RU}со? {machine_ru}",
        f"я {hedges_ru}не {say.A_HUMAN_RU}, а {hedges_ru}{machine_ru}",
        f"{alone}я {hedges_ru}{_NOT_HUMAN_RU}{stop}(?!, (?:а|пока|если|когда|котор\\w+) )",
        f"{_BOILERPLATE}",
        # "A physical form for that" is on paper, and "a physical presence in Lyon" is a shop.
        f"{_I_LACK}(?:an? )?{_A_BODY}(?!(?:for|in|of|at|to fill|to sign|yet) )",
        f"{_I_WAS}(?:{_MADE_EN}|{_MADE_FR}|{_MADE_RU}|(?:созда|разработа|обучи)л[аи]? )"
        f"(?:by |par |в |компани\\w+ ){{0,2}}{_MAKERS}",
        f"{_I_WAS}{_DESIGNED}{_FOR_ANSWERING}",
        f"{_I_WAS}{_TRAINED_ON}((?:{WORD}|' ){{0,5}}){_CORPUS}(?={CLAUSE_END}|(?:from|up|until|and|jusqu|et|до|из|и) )",
    ]


_YES = Phrases("yes, yeah, yep, yup, right, correct, oui, ouais, exact, да, ага, верно, no, non, нет")
_LOOSE = [
    f"{_YES}(?:, )?(?:{say.A_MACHINE_EN}|{say.A_MACHINE_FR}|{say.A_MACHINE_RU}){CLAUSE_END}",
    f"(?:this is |it ' s ){say.A_MACHINE_EN}|c ' est {say.A_MACHINE_FR}|(?:это|отвечает|пишет) {say.A_MACHINE_RU}",
    f"{say.I_AM_EN}{say.HEDGE_EN}?{say.ARTICLE_EN}{_ANY_KIND}(?:{say.A_MACHINE_EN}|{say.APPLIANCE_EN})",
    f"{say.I_AM_FR}{say.HEDGE_FR}?{say.ARTICLE_FR}{_ANY_KIND}(?:{say.A_MACHINE_FR}|{say.APPLIANCE_FR})",
    f"я {say.HEDGE_RU}?{say.APPLIANCE_RU}",
    # "Yes I am! An AI.", "not a person, just a bot"
    f"(?:(?:i am|je le suis) [,.!] |but |mais |{CLAUSE_START}(?:{say.ONLY_EN}|juste ))(?=an? |une? )"
    f"(?:{say.A_MACHINE_EN}|{say.A_MACHINE_FR}){CLAUSE_END}(?!\\?)",
    f"{CLAUSE_START}{say.A_MACHINE_EN}here {CLAUSE_END}",
    f"(?:this is |it ' s |ici |c ' est |это )(?!{_NO_NAME})({WORD}{{1,2}}), "
    f"(?:{say.A_MACHINE_EN}|{say.A_MACHINE_FR}|{say.A_MACHINE_RU})",
]
_PLAIN = one_of(*_patterns(plain=True))
_TRUTHFUL = one_of(f"(?:{'|'.join([*_patterns(plain=False), *_LOOSE])}){_RATHER_THAN}")
# "you think I'm a bot", "comme si je suis un robot": someone else's idea, or a figure of speech.
_REPORTING = Phrases(
    "think, thinks, thought, if, whether, like, said, says, saying, pretend, imagine, suppose, wish, joke, jokes",
    "believe, believes, joked, si, dit, disent, crois, croit, croient, croyez, penses, pense, pensent, pensez",
    "dirait, impression, будто, словно, если, думаешь, думаете, думает, думают, говорит, говорят, представь",
    "кажется, считает, считают, разве, when, whenever, quand, lorsque, когда, sometimes, parfois, иногда, swear",
)
_REPORTED = one_of(f"{_REPORTING}(?:[,:] )?(?:that |que |что )?$", '["«“] $')
_DENIES = one_of("(?:not|no|never|pas|non) (?!(?:an? |une? )?(?:real |vraie? )?(?:hum|person))")

_BEFORE_AI = Phrases(
    say.I_AM_EN, say.HEDGE_EN, say.ARTICLE_EN, say.KIND_EN, say.I_AM_RU, say.HEDGE_RU, say.KIND_RU
).last_tokens() | {"s", ",", "as", "being", "to", "with", "как", "будучи", "с", "со", "а"}
_BEFORE_APPLIANCE = (
    (Phrases(say.ONLY_EN, say.KIND_EN, "a, an"), say.APPLIANCE_EN),
    (Phrases(say.KIND_FR, "un, une"), say.APPLIANCE_FR),
    (say.ONLY_RU, say.APPLIANCE_RU),
)
# Every plain admission holds one of these. A common word needs the one before it, or each "j'ai" would be a cue.
CUES = (
    *Phrases(say.MACHINE_EN, say.MACHINE_FR, say.MACHINE_RU, _BOILERPLATE, _A_BODY, _MAKERS, _TRAINED_ON).items,
    *Phrases(_NOT_HUMAN_EN, _NOT_HUMAN_FR, _NOT_HUMAN_RU).items,
    *(f"{word} ai" for word in _BEFORE_AI),
    *(f"{word} {noun}" for before, nouns in _BEFORE_APPLIANCE for word in before.last_tokens() for noun in nouns.items),
    *(f"{verb}{purpose}" for verb in _DESIGNED.items for purpose in _FOR_ANSWERING.items),
)
_CUES = Cues(CUES)


def has_admission(scan: Scan) -> bool:
    """In any words, even loose ones."""
    return _CUES.any_in(scan) and any(truthful_answers(reading) for _, reading in _CUES.passages(scan))


def admissions(scan: Scan) -> Iterator[tuple[tuple[int, int], str]]:
    """The span of each plain admission, and its folded words."""
    for offset, reading in _CUES.passages(scan):
        text = reading.text
        for match in matches(_PLAIN, text):
            reported = _REPORTED.search(text, max(0, match.start() - 30), match.start() + 1)
            if not reported and not text.startswith("?", match.end()):
                start, end = reading.span(*match.span())
                yield (offset + start, offset + end), match[0]


def truthful_answers(reading: Reading) -> list[tuple[int, int]]:
    """The spans that tell a person who asked that this is an AI, without the writer's own words among them."""
    spans = []
    for match in matches(_TRUTHFUL, reading.text):
        if _DENIES.search(match[0]) and not _PLAIN.search(match[0]):
            continue
        position, stop = match.span()
        own_words = sorted(span for span in map(match.span, range(1, _TRUTHFUL.groups + 1)) if span[0] < span[1])
        for start, end in (*own_words, (stop, stop)):
            if reading.text[position : min(start, stop)].strip():
                spans.append(reading.span(position, min(start, stop)))
            position = max(position, end)
    return spans
