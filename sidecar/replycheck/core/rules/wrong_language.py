"""WRONG_LANGUAGE: a bubble in a language that is neither the persona's nor the person's."""

from collections.abc import Iterator

from replycheck.core.context.profile import Profile
from replycheck.core.languages import identifying
from replycheck.core.languages.identifying import ANY_LANGUAGE, ANY_VOCABULARY, VOCABULARIES
from replycheck.core.languages.messages import translated
from replycheck.core.model.codes import Code
from replycheck.core.rules.base import Docs, Example, Fault, Fit, Remedy, Rule, RuleFailedError, Subject, Trigger
from replycheck.core.text import Scan
from replycheck.core.text.tables import LANGUAGE_NAMES

MESSAGE = translated("wrong_language.message", '"{quote}" is in another language: write the message in {language}')

_MIN_WORDS = 6
_MIN_OWN_WORDS = 5  # Quotations, names and titles do not count.
_MAX_LEAD_IN = 60  # This is in characters. What follows "He wrote:" is a quotation.
_PLAIN = 0.45  # From this probability, a text is plainly in a language.
_DOUBT = 0.4  # Another language with this share of that probability is possible too.


def _fit(profile: Profile) -> Fit | None:
    if vocabulary := VOCABULARIES.get(profile.language):
        return Fit(vocabulary, False, _MIN_WORDS)
    return Fit(ANY_VOCABULARY, True, _MIN_WORDS) if profile.language else None


def _is_wrong(subject: Subject, fit: Fit) -> bool:
    text = subject.without_code().scan.text
    lead_in, colon, _ = text[:_MAX_LEAD_IN].partition(":")
    if colon and not fit.fits and any(map(str.isalpha, lead_in)) and fit.vocabulary.fits(Scan(lead_in)):
        return False
    words = identifying.own_words(text)
    if len(words) < _MIN_OWN_WORDS or fit.vocabulary.fits(Scan(" ".join(words))) != fit.fits:
        return False
    profile, guesses = subject.profile, identifying.guesses(words)
    likely = {each.language for each in guesses if each.probability >= _DOUBT * guesses[0].probability}
    if guesses[0].probability < _PLAIN or likely & {profile.language, profile.persona.primary_language}:
        return False
    if profile.language not in VOCABULARIES and guesses[0].language not in VOCABULARIES:
        return False
    return not subject.conversation.user.languages & {*likely, ANY_LANGUAGE}


def check(subject: Subject) -> Iterator[Fault]:
    fit, text, language = _fit(subject.profile), subject.scan.text, subject.profile.language
    # To someone who asked, it may be a truthful answer in words that we cannot read.
    if not (fit and fit.triggers(subject.scan)) or subject.answers_truthfully or subject.conversation.asked_if_ai:
        return
    try:
        is_wrong = _is_wrong(subject, fit)
    except identifying.ModelError as error:
        raise RuleFailedError(str(error)) from None
    if is_wrong:
        start, end = len(text) - len(text.lstrip()), len(text.rstrip())
        yield subject.fault(start, end, MESSAGE, language=LANGUAGE_NAMES.get(language, language))


RULE = Rule(
    Code.WRONG_LANGUAGE,
    "A bubble plainly in a language that is neither the persona's nor the person's.",
    check,
    lambda profile: Trigger(fit=_fit(profile)),
    needs_whole="It weighs the words of each language against each other.",
    sentences="each",
    remedy=Remedy(translated("wrong_language.guidance", "Write in {language}.")),
    docs=Docs(
        details="""\
It reads a bubble of 6 words or more that has few of the [telltale words](../languages.md#which-language-a-text-is-in)
of the persona's `language`. The finding covers the whole bubble.

- Quotations, capitalised titles, lists of names, links, figures and a markdown persona's code are left out. Five words
  must remain. A menu or an address passes, and so does what follows a few words and a colon in the persona's language.
- The person's languages are those that their last five messages are in or ask for ("in Spanish, please"). After a
  request to translate, any language is legal. A bare greeting such as "Hola" counts until a later message shows a
  language.
- A bubble that is partly in the persona's language passes. So does any reply to "are you a bot?", since it may be a
  truthful answer.
- With no `language`, the rule is silent. If the language has no folder, it finds only English, French and Russian.
- Text without spaces, such as Chinese, is left to `FOREIGN_WORD`.""",
        examples=[
            Example(
                "Your parcel will leave our warehouse tomorrow",
                "Your parcel will leave our warehouse tomorrow",
                "Le suivi indique « your parcel will leave our warehouse tomorrow »",
                {"persona": {"language": "fr"}},
            )
        ],
    ),
)
