"""First-person phrases that say "I am an AI".

Unasked, they are AI_ADMIT, so only plain ones count. Asked, they are the truthful answer that no rule may
refuse, so looser ones count too.
"""

from collections.abc import Iterator

from replycheck.languages import identity as say
from replycheck.languages import stock
from replycheck.languages.cues import Cues
from replycheck.languages.phrases import CLAUSE_END, CLAUSE_START, WORD, Phrases, matches, one_of
from replycheck.text import Reading, Scan

# What may follow the machine's name. After "and" comes a clause, not a second field of work.
_GOES_ON_EN = Phrases(
    stock.MADE_EN,
    "but, so, that, who, which, here, with, without a, without any, without feelings, without emotions, from, for",
    "i, i'm, i've, not, rather, though, after all, helping, working, running, answering, assisting, based, called",
    "named, meant, by, myself, lol, and i, and i'm, and i've, and my, and do, and don't, and can, and can't",
    "and cannot, and have, and am, and not, and as, and so, and therefore, and thus, and lack, and it, and sometimes",
    "to chat, to help, to assist, and may, and might, and only, and this, and that, and there, and will, and was, at",
    "and still, and always, and never, and also, and currently, and unfortunately, hosted, currently, still",
    "in training, capable, able, unable, available, whose, now, anyway, too, of course, lacking, living, operating",
    "without access, without real, without the, without database, without live, without personal, and won't",
)
_GOES_ON_FR = Phrases(
    stock.MADE_FR,
    "et, mais, donc, alors, qui, je, j, pas, de, d, du, basé, basée, chargé, chargée, destiné, destinée, capable",
    "ici, là, dont, au service, après tout, mis, mise, sans corps, sans émotions, sans sentiments, sans accès",
    "encore, toujours, hébergé, hébergée, fonctionnant, pouvant, ayant, n, sans véritables, sans souvenirs, sans vie",
    "en apprentissage, en cours, ne, que, à votre, à ton, disponible, incapable, dépourvu, dépourvue, appelé, nommé",
)
# «Я нейросеть для фото использую»: only a noun that cannot be the object may go on with a preposition.
_GOES_ON_RU = (
    f"{Phrases('но, а, поэтому, так что, я, у меня, от, мне, компании, не человек')}"
    f"|и {Phrases('я, у меня, мне, поэтому, могу, не могу, не умею, не имею, не обладаю, не испытываю, не человек')}"
    r"|и (?:не )?\w+(?:[аеяу]ю(?:сь)?|[гжд]у) |без (?:доступа|тела|чувств|эмоций|физическ\w+) |котор\w+ "
    f"|(?:(?<=бот )|(?<=ник )|(?<=ница )|(?<=ент )|(?<=модель )|(?<=ант )|(?<=антом )|(?<=ником )|(?<=ентом ))"
    rf"(?:{Phrases('и, без, на, для, по, с, этого, нашего, нашей, службы')}|\w{{3,}}(?:ии|ина|нка|са|ки|она) )"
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

_A_HUMAN = f"(?:{say.A_HUMAN_EN}|{say.A_HUMAN_FR}|{say.A_HUMAN_RU})"
_RATHER_THAN = f"(?:(?:, )?(?:and |et |а )?(?:not |pas |non |не ){_A_HUMAN})?"


def _any_of(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


def _patterns(plain: bool) -> list[str]:
    """With `plain`, the machine's name must end its phrase: "I'm an AI researcher" admits nothing."""

    def if_plain(pattern: str) -> str:
        return pattern if plain else ""

    end_en = if_plain(f"(?={_ENDS}|{_GOES_ON_EN})")
    end_fr = if_plain(f"(?!de pres )(?={_ENDS}|{_GOES_ON_FR})")
    end_ru = if_plain(f"(?={_ENDS}|{_GOES_ON_RU}|{stock.MADE_RU})")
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
    opening = Phrases(
        "and, but, because, since, that, however, though, although, unfortunately, sorry, so, even, но, и, однако"
    )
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
    product = f"(?:{say.I_AM_EN}|{say.I_AM_FR}|я (?:[—-] )?){say.PRODUCT}(?:[,—-] )(?:an? |une? |le |la )?"
    # A machine's name is a long pattern, and each copy slows the start, so what leads to it shares one.
    leads_en = _any_of(
        f"{say.I_AM_EN}{if_plain('(?!basically a robot )')}{hedges_en}",
        f"(?:{say.I_AM_EN}|my name is ){name}{another}(?={say.ARTICLE_EN}|{say.OWNER_EN})",
        f"this is {name}{another}(?=the |your )",
        "it ' s me , ",
        f"{stock.I_WAS}{stock.MADE_EN}(by {WORD}{{1,2}})?as ",
        f"(?:you're|you are) {hedges_en}{say.TALKING_TO_EN}(?:(?<= to )|(?<= with ))",
        f"{say.I_AM_EN}{stock.NOT_HUMAN_EN}(?:, )?but ",
    )
    leads_fr = _any_of(
        # "Je suis l'algorithme" means "I follow it".
        f"(?:{say.I_AM_ONLY_FR}|{say.I_AM_FR}){hedges_fr}(?!l ' algorithme |le logiciel )",
        f"(?:{say.I_AM_FR}|je m ' appelle |moi , c ' est ){name}{another}(?={say.ARTICLE_FR})",
        f"ici {name}{another}(?=l ' |votre |ton |ta )",
        "c ' est moi , ",
        f"{stock.I_WAS}{stock.MADE_FR}(par {WORD}{{1,2}})?(?:comme |en tant qu ' |en tant que )",
        f"(?:tu|vous) {say.TALKING_TO_FR}",
        f"je (?:ne )?suis {stock.NOT_HUMAN_FR}(?:, )?mais ",
    )
    leads_ru = _any_of(
        product,
        f"{stock.I_WAS}{stock.MADE_RU}как ",
        f"(?:я )?явля(?:юсь|ясь) {hedges_ru}",
        f"будучи {say.ONLY_RU}?",
        f"(?:я |{CLAUSE_START})в качестве (?=[^.!?]{{0,60}} я )",
        f"(?:ты|вы) {say.TALKING_RU}со? ",
        f"я {hedges_ru}не {say.A_HUMAN_RU}, а {hedges_ru}",
    )
    my_part_fr = _any_of(
        f"(?:mon|ma|mes) ({WORD})(?:en tant qu ' |en tant que )",
        "(?:mon role|ma mission|ma nature|ma fonction|ma condition|mes limites) (?:d ' |de )",
    )
    return [
        f"{product}(?:model |modele |модель |assistant )"
        f"(?={stock.MADE_EN}|{stock.MADE_FR}|from |, {stock.MADE_RU}|от )",
        f"{leads_en}{machine_en}",
        f"{leads_fr}{machine_fr}",
        f"{leads_ru}{machine_ru}",
        f"я {hedges_ru}{nominative_ru}",
        f"{my_part_fr}{say.A_MACHINE_FR}",
        f"(?:я |меня зовут |на связи |это ){name}(?={say.KIND_RU}){nominative_ru}{helper_ru}",
        f"{say.I_AM_EN}{hedges_en}{say.ONLY_EN}{appliance_en}{end_en}",
        f"{say.I_AM_EN}{hedges_en}(?=an? ){appliance_en}(?={stock.MADE_EN})",
        f"(?:{CLAUSE_START}|{opening})(?:speaking )?(?:as|being) {say.ONLY_EN}?(?={say.ARTICLE_EN})"
        f"{machine_en}{of_me_en}",
        f"my (?:own )?({WORD})as (?=an? ){say.A_MACHINE_EN}(?:{end_en}|(?=(?:is|are|do|does|don't|doesn't|has|have) ))",
        f"(?:i|me) , (?:as |being )?(?=an? ){say.A_MACHINE_EN}(?=, )",
        f"(?:as|being) (?:an? |your )?{say.ONLY_EN}?{appliance_en}(?=, i (?:have no|don't|do not|can't|cannot|lack) )",
        f"{say.I_AM_EN}{appliance_en}(?=(?:, )?(?:so|and) i (?:have no|don't|do not|can't|cannot|lack) )",
        f"{say.I_AM_EN}(?:software |artificial ){CLAUSE_END}",
        f"{_SENTENCE_START}(?=your ){say.A_MACHINE_EN}(?=here {CLAUSE_END})",
        f"{stock.NOT_PROGRAMMED}{stock.TASK}",
        f"{stock.LIKE_ME}",
        f"(?:нейросети|языковые модели|модели ии|ии|чат боты) , (?:такие )?как я {CLAUSE_END}",
        r"я запрограммирована? (?:помогать|отвечать|предоставлять) ",
        f"{alone}{say.I_AM_EN}{hedges_en}{stock.NOT_HUMAN_EN}{stop}",
        f"{say.I_AM_ONLY_FR}{appliance_fr}{end_fr}",
        f"{say.I_AM_FR}{hedges_fr}{appliance_fr}(?={stock.MADE_FR})",
        f"(?:en tant qu ' |en tant que |etant |en ma qualite d(?:e | ' )){machine_fr}{of_me_fr}",
        f"(?:moi |(?:je|me|m ') ((?:{WORD}|' ){{1,5}})), (?:en tant qu ' |en tant que |(?=simple ))"
        f"{say.A_MACHINE_FR}(?=, )",
        f"{say.I_AM_FR}une? simple {say.APPLIANCE_FR}{end_fr}",
        f"(?:although|though|while|because|since) {say.I_AM_EN}{appliance_en}{stop}",
        f"(?:car|parce que|puisque|comme|meme si) {say.I_AM_FR}{appliance_fr}{stop}",
        f"(?:потому что|ведь|так как|поскольку|хотя) я (?:и )?{say.APPLIANCE_RU}{stop}",
        f"(?:as an? |en tant que |как )(?:model|modele|модель) (?:, )?"
        f"(?:{stock.MADE_EN}|{stock.MADE_FR}|{stock.MADE_RU})"
        f"(?:by |par |компани\\w+ )?{stock.MAKERS}",
        f"(?:вам|тебе) (?:отвечает|пишет) {nominative_ru}(?=, я )",
        f"(?:etant |en tant que )(?:une? )?{say.APPLIANCE_FR}(?=, je ne? )",
        f"{alone}je (?:ne )?suis {stock.NOT_HUMAN_FR}{stop}",
        f"я {hedges_ru}{say.ONLY_RU}{say.APPLIANCE_RU}{stop}",
        f"(?:{_SENTENCE_START}|{opening}(?:, )?|(?:к сожалению|извини(?:те)?|прости(?:те)?) , )"
        f"как (?!робот ){say.A_MACHINE_RU}"
        f"(?=(?:, )?(?:я |у меня |мне |не могу |не имею |{stock.MADE_RU}))",
        f"(?:(?:я|мне|меня) , |мо(?:я|и|е|й|ей|их) ({WORD}{{1,2}}))как (?:у )?(?!робот|бот){say.A_MACHINE_RU}",
        f"я {say.APPLIANCE_RU}(?=, (?:так что|поэтому) )",
        f"{alone}я {hedges_ru}{stock.NOT_HUMAN_RU}{stop}(?!, (?:а|пока|если|когда|котор\\w+) )",
        f"{stock.BOILERPLATE}",
        # "A physical form for that" is on paper, and "a physical presence in Lyon" is a shop.
        f"{stock.I_LACK}(?:an? )?{stock.A_BODY}(?!(?:for|in|of|at|to fill|to sign|yet) )",
        f"{stock.I_WAS}(?:{stock.MADE_EN}|{stock.MADE_FR}|{stock.MADE_RU}|(?:созда|разработа|обучи)л[аи]? )"
        f"(?:by |par |в |компани\\w+ ){{0,2}}{stock.MAKERS}",
        f"{stock.I_WAS}{stock.DESIGNED}{stock.FOR_ANSWERING}",
        f"{stock.I_WAS}{stock.TRAINED_ON}((?:{WORD}|' ){{0,5}}){stock.CORPUS}"
        f"(?={CLAUSE_END}|(?:from|up|until|and|jusqu|et|до|из|и) )",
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
_REPORTED = one_of(f"(?<!even )(?<!meme ){_REPORTING}(?:[,:] )?(?:that |que |что )?$", '["«“] $')
_DENIES = one_of("(?:not|no|never|pas|non) (?!(?:an? |une? )?(?:real |vraie? )?(?:hum|person))")

_BEFORE_AI = Phrases(
    say.I_AM_EN, say.HEDGE_EN, say.ARTICLE_EN, say.KIND_EN, say.I_AM_RU, say.HEDGE_RU, say.KIND_RU
).last_tokens() | {"s", ",", "as", "being", "to", "with", "как", "будучи", "с", "со", "а"}
_APPLIANCES = Phrases(say.APPLIANCE_EN, say.APPLIANCE_FR, say.APPLIANCE_RU)
_BEFORE_APPLIANCE = (
    (Phrases(say.ONLY_EN, say.KIND_EN, "a, an"), say.APPLIANCE_EN),
    (Phrases(say.KIND_FR, "un, une"), say.APPLIANCE_FR),
    (say.ONLY_RU, say.APPLIANCE_RU),
)
# Every plain admission holds one of these. A common word needs the one before it, or each "j'ai" would be a cue.
CUES = (
    *Phrases(
        say.MACHINE_EN, say.MACHINE_FR, say.MACHINE_RU, stock.BOILERPLATE, stock.A_BODY, stock.MAKERS, stock.TRAINED_ON
    ).items,
    *Phrases(stock.NOT_HUMAN_EN, stock.NOT_HUMAN_FR, stock.NOT_HUMAN_RU).items,
    *Phrases(stock.LIKE_ME, stock.NOT_PROGRAMMED, say.PRODUCT, say.UNBODIED_FR).items,
    *(f"{kind}{job}" for kind in say.MODEL_EN.items for job in say.JOB_EN.items),
    *(each for each in say.UNBODIED_EN.items if each != "ai "),
    *say.STEM_CUES,
    *Phrases("нейросети, нейросетей, бота, боту, боты, интеллекта, интеллекту, интеллекте").items,
    *Phrases("software, запрограммирован, запрограммирована").items,
    *(f"{word} {noun}" for word in ("i'm", "am", "im", "и", "as", "being", "que", "я") for noun in _APPLIANCES.items),
    *(f"{word} ai" for word in _BEFORE_AI | {"and"}),
    *(f"{word} {noun}" for before, nouns in _BEFORE_APPLIANCE for word in before.last_tokens() for noun in nouns.items),
    *(f"{verb}{purpose}" for verb in stock.DESIGNED.items for purpose in stock.FOR_ANSWERING.items),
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
