"""BAD_CHAR: markup that the channel does not show, and characters that no one types or can say there."""

import re
from collections.abc import Iterable, Iterator
from itertools import product
from string import ascii_letters

from replycheck.core.context.profile import Profile
from replycheck.core.context.sources import UNIX_TIMES
from replycheck.core.entities.raw_values import RAW_VALUE
from replycheck.core.languages.messages import translated
from replycheck.core.languages.typography import stage_directions
from replycheck.core.model.codes import Code
from replycheck.core.model.persona import Persona
from replycheck.core.model.wording import Wording, excerpt
from replycheck.core.rules.base import (
    CountRange,
    Docs,
    Example,
    Fault,
    Hold,
    Refusal,
    Remedy,
    Rule,
    Subject,
    Trigger,
    blanked,
)
from replycheck.core.rules.judged import Judged, Passage, Question
from replycheck.core.text import Counter, LinkKind, Scan, ssml, telegram
from replycheck.core.text.code_spans import code_spans
from replycheck.core.text.controls import OPEN_ISOLATE, controls_in
from replycheck.core.text.lazy_regex import LazyRegex
from replycheck.core.text.patterns import Pattern
from replycheck.core.text.shapes import DIGIT, ShapeSet
from replycheck.core.text.tables import script_mask
from replycheck.core.text.urls import outside_links
from replycheck.core.text.web_markup import TAG, UNFINISHED_TAG, entities_in, escapes_in

EM_DASH = translated("bad_char.em_dash", "No one types an em dash (—) in a chat: use a comma or a full stop")
MARKDOWN = translated("bad_char.markdown", '"{quote}" is markdown, which a chat does not show: write plain text')
SHOUTING = translated("bad_char.shouting", '"{quote}" is too many signs in a row: keep one or two')
FOR_A_PROGRAM = translated(
    "bad_char.for_a_program", '"{quote}" is HTML or an escape, which the person would see as it is: write plain text'
)
NOT_TELEGRAMS = translated(
    "bad_char.not_telegrams",
    'Telegram would refuse "{quote}": use only its own tags, close each one, and write &lt; &gt; &amp; for < > &',
)
RAW = translated("bad_char.raw", '"{quote}" is written for a program: say it the way a person would')
UNSPEAKABLE = translated("bad_char.unspeakable", '"{quote}" cannot be spoken: remove it, or say it in words')
INVISIBLE = translated(
    "bad_char.invisible", "{name} is an invisible control character, which may change what the person sees: remove it"
)
_IN_WRITING = Remedy(translated("bad_char.guidance", "Write plain sentences, with no list and no formatting."))
_ALOUD = Remedy(
    translated(
        "bad_char.aloud",
        "Your words are spoken aloud. Say dates, times, statuses and rounded figures as a person would on the phone, "
        "with no link, emoji or formatting.",
    )
)

_SIGN = "[-+−~$€£₽«“\"'(]"  # Emphasis may start with one.
_WRAP = r"\n(?=[a-zà-ÿа-яё])"
# The stars of f**k, of a masked number (***-**-34) and of a phone's code (*100*1#) are no emphasis.
_EMPHASIS = rf"""
      \*\*(?<![a-zA-Zа-яА-Я\d*]\*\*) (?:\*(?=\w|{_SIGN}))? (?=[^\s*])
        (?:[^*\n]|\*(?!\*)|{_WRAP}){{1,300}}+ (?<![\s-]) \*{{2,3}}
    | \*(?<![^\W_]\*)(?<!\*\*)(?=[^\W\d]) [^*\n]{{1,300}}+ (?<=\S)\*(?![^\W_]|\*)
    | \*(?<![^\s_(«“"]\*)(?=\d|{_SIGN}[ \xa0]?\w) [^*\#\n]{{1,300}}+ (?<![\s-])\*(?![^\W_]|[*\#<\[{{+-])
    | __(?<!\w__)_?+(?=[^\W_]|{_SIGN}\w) (?:[^_\n]|{_WRAP}){{1,300}}+ (?<=\S)_{{2,3}}(?!\w)
    | _(?<![^\s(«“"]_)(?=[^\W_]|{_SIGN}\w) [^\s*_]++ [ ] [^*_\n]{{1,300}}+ (?<=\S)_(?!\w)  # One word may be a handle.
    | ~~(?=\w|{_SIGN}\w) [^~\n]{{1,300}} ~~
"""
EMPHASIS = LazyRegex(f"(?=[*_])(?=({_EMPHASIS}))", re.VERBOSE)  # Its matches may lie inside one another.
_MARKDOWN = (
    _EMPHASIS
    + r"""
    | ```\w{0,20}
    | `(?<!\w`) [^`\n]{1,300} `(?!\w)
    | \[ [^\[\]\n]{1,300} \] \( [^\s()\[\]]{0,300} [./:] [^\s()\[\]]{1,2000}+ \)
    | \|[ :]{0,2}-{3,80}[ :]{0,2}\|
    | \#(?<![^\n]\#) (?: \#{0,5} (?=[ ]++(?!of[ ])[^\W\d]) | \#{1,5} (?=[ ]++\S) )
    | [-*](?<![^\n][-*]) (?=[ ]\S[^\n]{0,300}+\n+[-*][ ]\S)  # a list of at least two lines
"""
)
MARKUP = LazyRegex(_MARKDOWN, re.VERBOSE)
_WHATSAPPS_OWN = LazyRegex(r"[-*]|\*[^*]+\*|_[^_]+_|`[^`]+`|```")
_BAD = LazyRegex(rf"(?=[—!?*_~`\[|#-])(?:(?P<dash>—+)|(?P<shout>[!?]{{4,}})|{_MARKDOWN})", re.VERBOSE)
# All that the judge could mean: signs of markup, a list, an entity or an escape, and the traces of a wrong encoding.
_ODD = LazyRegex(
    r"[—*_~`#|<>\[\]{}\\•\ufffd\x00-\x08\x0e-\x1f\x7f-\x9f]|[!?]{4}|&#?\w{2,8};|%[0-9A-F]{2}|^ ?(?:[-+]|\d+[.)]) "
    r"|[ÃÂÐÑ][^\x00-\x7fÀ-ÿ]|â€|ðŸ|[РС][ЂЃѓ‚„…†‡€‰Љ‹ЊЌЋЏђљњќћџЎўЈ¤Ґ¦§©Є¬®Ї°±Ііґµ¶·№єјЅѕї]|вЂ",
    re.MULTILINE,
)
_FINE_ON = {
    "markdown": "—*_~`#|>[]\\•-+0123456789",
    "voice": "—",
    "whatsapp": "*_~`>•-0123456789",
    "telegram": "<>•0123456789",
}
_SILENT = LazyRegex(r"</?[a-zA-Z][^<>\n]{0,600}>|(?<!\S)(?:[:;]-?[()DP]|<3)(?!\w)|•")  # tags and smileys
_UNFINISHED_MARKDOWN = (
    r"\*(?<![^\W_]\*)(?<!\*\*)[^\s*][^*\n]{0,300}\Z|\*\*\*?[^\s*](?:[^*\n]|\*(?!\*)|\n(?!\n)){0,300}+\Z"
    r"|___?[^\s_][^_]{0,300}\Z|_(?<![^\s(«“\"]_)[^\s_][^_\n]{0,330}\Z|~~\S[^~\n]{0,300}\Z"
    r"|`(?<!\w`)[^`\n]{1,300}\Z|\[[^\[\]\n]{1,300}\Z|\|[ :-]{1,85}\Z|\#(?<![^\n]\#)\#{0,5} +\Z"
    r"|[-*](?<![^\n][-*]) [^\n]{0,301}+(?:\n+(?:[-*] )?)?\Z|" + UNFINISHED_TAG
)
_UNFINISHED_SILENT = r"[(\[][^\W\d][^()\[\]\n]{0,60}\Z"
_FROM_THE_FIRST_TAG = rf"[<{telegram.HIDDEN}](?s:.*)\Z"  # Only its end tells whether a tag is closed.
_ANY_SILENT_SIGN = Pattern(r"[<(\[•_]|[:;]-?[()DP]|[0-9]{5}|[0-9][:HMS]|[a-z][A-Z]", "", ignore_case=False)
_TAG_OR_ENTITY = ShapeSet(("<", f"/{ascii_letters}"), ("&", f"#{ascii_letters}", f"{ascii_letters}{DIGIT}")).shapes
_ANY_HTML_SIGN = Pattern(f"[<>&{telegram.HIDDEN}]", "")
_SHOUT = Pattern("[!?]{4}", "")
_CYRILLIC = LazyRegex("[Ѐ-ӿ]+")
_LATIN = LazyRegex("[A-Za-z]+")


def _is_cyrillic(subject: Subject) -> bool:
    text = subject.scan.text
    if subject.profile.scripts & script_mask("cyrillic"):
        return _CYRILLIC.re.search(text) is not None
    return 2 * len(_CYRILLIC.re.findall(text)) >= max(1, len(_LATIN.re.findall(text)))


def check(subject: Subject) -> Iterator[Fault]:
    text, language, reached = subject.written or subject.scan.text, subject.profile.language, 0
    for start, end, wording in sorted(_faults(subject), key=lambda each: (each[0], -each[1])):
        if start >= reached:
            reached = end
            yield Fault(start, end, wording.say(language, quote=excerpt(text[start:end])))


def _faults(subject: Subject) -> Iterator[tuple[int, int, Wording]]:
    persona, scan = subject.profile.persona, subject.scan
    allowed = set(persona.allowed_chars)
    if persona.channel in ("markdown", "voice") or ("—" in scan.text and _is_cyrillic(subject)):
        allowed.add("—")  # In Cyrillic text it is grammar.
    if persona.channel == "telegram":
        markup = telegram.parse(subject.written or scan.text)
        yield from ((*span, NOT_TELEGRAMS) for span in markup.faults)  # No setting makes Telegram accept them.
        scan = Scan(blanked(scan.text, markup.code), subject.conversation.finder) if markup.code else scan
    elif persona.channel == "whatsapp" and (code := [span for span in code_spans(scan.text) if _is_own(scan, *span)]):
        scan = Scan(blanked(scan.text, code), subject.conversation.finder)
    for match in outside_links(_BAD.re, scan):
        if match["dash"] or match["shout"]:
            if not set(match[0]) <= allowed and (match["shout"] or persona.channel != "markdown"):
                yield *match.span(), EM_DASH if match["dash"] else SHOUTING
        elif match[0][0] not in allowed and not _is_shown(match[0], persona.channel):
            yield *match.span(), MARKDOWN
    others = [] if persona.channel == "markdown" else [(*span, FOR_A_PROGRAM) for span in _for_a_program(subject, scan)]
    if persona.channel == "voice":
        elements = ssml.parse(subject.written).elements if subject.written else []
        played = [each.opening.span() for each in elements if each.name == "audio"]
        explained = [(each.opening.end(), each.closing.start()) for each in elements if each.name in ("say-as", "sub")]
        others += [(*span, UNSPEAKABLE) for span in _outside(_unspeakable(scan), played, scan)]
        others += [(*span, RAW) for span in _outside(_raw_values(subject), explained, scan)]
    yield from (each for each in others if scan.text[each[0]] not in allowed)


def _outside(spans: Iterable[tuple[int, int]], excused: list[tuple[int, int]], scan: Scan) -> list[tuple[int, int]]:
    covered = bytearray(len(scan.text))
    for start, end in excused:
        covered[start:end] = b"\1" * (end - start)
    return [span for span in spans if not covered[span[0]]]


def _is_shown(markdown: str, channel: str | None) -> bool:
    return channel == "markdown" or (channel == "whatsapp" and _WHATSAPPS_OWN.re.fullmatch(markdown) is not None)


def _is_own(scan: Scan, start: int, end: int) -> bool:
    """Whether WhatsApp shows this as code. It knows no name of a language after the fence."""
    code = scan.text[start:end]
    return code[0] == code[-1] == "`" and not re.match(r"```\w+\s*\n", code)


def _for_a_program(subject: Subject, scan: Scan) -> Iterator[tuple[int, int]]:
    """The tags, entities and escapes, except one that the person has just asked about."""
    matches = [*escapes_in(scan.text)]
    if subject.profile.persona.channel != "telegram":
        matches += [*outside_links(TAG.re, scan), *entities_in(scan.text)]
        matches += filter(ssml.is_only_ssml, outside_links(ssml.TAG.re, scan))
    for match in matches:
        is_a_word = (
            scan.text[match.start() - 1 : match.start()] == " " and scan.text[match.end() : match.end() + 1] in " ,."
        )
        if not (is_a_word and any(match[0] in each for each in subject.conversation.unanswered)):
            yield match.span()


def _raw_values(subject: Subject) -> Iterator[tuple[int, int]]:
    for match in outside_links(RAW_VALUE.re, subject.scan):
        if not match["unix"] or subject.conversation.sources.has(UNIX_TIMES, match["unix"]):
            yield match.span()


def _check_controls(subject: Subject) -> Iterator[Fault]:
    """The message gives the character's number, since the character would act on the message too."""
    text, profile = subject.scan.text, subject.profile
    for start, end, _ in controls_in(text):
        if text[start] not in profile.persona.allowed_chars:
            yield Fault(start, end, INVISIBLE.say(profile.language, name=f"U+{ord(text[start]):04X}"))


def _check_before_any_tag(subject: Subject) -> Iterator[Fault]:
    """A tag that is still open is no fault yet, and a stream holds it back anyway."""
    first = (subject.written or subject.scan.text).find("<")
    return (fault for fault in check(subject) if first < 0 or fault.start < first)


def _remedy(refusal: Refusal) -> Remedy:
    return _ALOUD if refusal.conversation.profile.persona.channel == "voice" else _IN_WRITING


def _unspeakable(scan: Scan) -> list[tuple[int, int]]:
    links = (link[:2] for link in scan.links if link.kind is LinkKind.WEB)
    marks = (match.span() for match in outside_links(_SILENT.re, scan))
    return sorted([*scan.spans(Counter.EMOJI), *links, *marks, *stage_directions(scan.text)])


def _trigger(profile: Profile) -> Trigger:
    if profile.persona.channel == "voice":
        return Trigger(
            [CountRange(Counter.EMOJI, max_count=0), CountRange(Counter.LINKS, max_count=0)],
            patterns=[_ANY_SILENT_SIGN],
            shapes=_TAG_OR_ENTITY,
        )
    if profile.persona.channel == "telegram":
        return Trigger(patterns=[_ANY_HTML_SIGN])
    if profile.persona.channel == "markdown":  # Markup would trigger it on most bubbles, for nothing.
        return Trigger(patterns=[_SHOUT], cues=False)
    return Trigger(shapes=_TAG_OR_ENTITY)


def _hold(profile: Profile, asked_if_ai: bool) -> Hold:
    if profile.persona.channel == "voice":
        unfinished = f"{_UNFINISHED_MARKDOWN}|{_UNFINISHED_SILENT}|{_FROM_THE_FIRST_TAG}"
        return Hold(unfinished, partial_check=_check_before_any_tag)
    # With no script of its own to tell, a dash is grammar only if most of the whole bubble is Cyrillic.
    is_dash_settled = profile.scripts & script_mask("cyrillic") or "—" in profile.persona.allowed_chars
    in_chat = _UNFINISHED_MARKDOWN if is_dash_settled else rf"{_UNFINISHED_MARKDOWN}|—(?s:.*)\Z"
    if profile.persona.channel == "telegram":
        return Hold(f"{in_chat}|{_FROM_THE_FIRST_TAG}", partial_check=_check_before_any_tag)
    return Hold("" if profile.persona.channel == "markdown" else in_chat)


def _note(persona: Persona) -> str:
    return {
        "markdown": "This agent's channel shows markdown, so markdown, lists and dashes are fine.",
        "voice": "This reply is spoken: emojis, links and stage directions are faults too; dashes and SSML are fine.",
        "whatsapp": "This agent writes on WhatsApp, so its *bold*, _italic_, ~strike~, code and lists are fine.",
        "telegram": "This agent writes in Telegram's HTML mode, so its tags, entities and • lists are fine.",
    }.get(persona.channel or "", "")


def _has_odd_characters(passage: Passage) -> bool:
    persona = passage.conversation.profile.persona
    allowed = set(
        persona.allowed_chars
        + _FINE_ON.get(persona.channel or "", "")
        + ("—" if _CYRILLIC.re.search(passage.text) else "")
    )
    text = blanked(passage.text, code_spans(passage.text)) if persona.channel == "markdown" else passage.text
    text = telegram.as_shown(text) if persona.channel == "telegram" else text
    text = ssml.as_spoken(text) if persona.channel == "voice" else text
    scan = Scan(text, passage.conversation.finder)
    if persona.channel == "voice" and ("(" in text or _unspeakable(scan)):
        return True
    return any(not allowed.issuperset(match[0].strip()[:1]) for match in outside_links(_ODD.re, scan))


QUESTION = Question(
    "You check one chat message. Does it hold markup or broken characters: HTML, markdown, escape codes, garbled "
    "encoding? Emojis, smileys and ordinary punctuation are fine.",
    "Markup or broken characters?",
    ("Message",),
    [
        ("See you <i>soon</i>&nbsp;then", True),
        ("so good <3 ^_^ we are #1", False),
        ("oups *demain, 2*3 = 6", False),
        ("Ã€ bientÃ´t, câ€™est notÃ©", True),
        ("## Итог\\n| цена | срок |", True),
        ("Ждём вас [по желанию] в 5 :-*", False),
    ],
    note=_note,
)


_SUMMARY = "What the channel does not show or no one types there: markdown, HTML, an em dash, four of !? in a row."

RULE = Rule(
    Code.BAD_CHAR,
    _SUMMARY,
    check,
    _trigger,
    cues=("—", "*", "_", "~~", "`", "](", "|", "#", "-", "\\", *map("".join, product("!?", repeat=4))),
    prose_only=True,
    hold=_hold,
    part=Rule(
        Code.BAD_CHAR,
        _SUMMARY,
        _check_controls,
        lambda profile: Trigger([CountRange(Counter.INVISIBLES, max_count=0)]),
        hold=lambda profile, asked_if_ai: Hold(OPEN_ISOLATE),
    ),
    remedy=_remedy,
    judge=Judged(
        criterion=(
            "The reply uses formatting or characters that no one types in a chat: markdown, headings, bullet "
            "lists, HTML, broken encoding, an em dash in text that is not Cyrillic. Emojis, ordinary "
            "punctuation and the persona's allowed_chars are fine."
        ),
        advice=translated("bad_char.advice", '"{quote}" has characters that no one types in a chat: write plain text'),
        question=QUESTION,
        may_apply=_has_odd_characters,
        note=_note,
    ),
    docs=Docs(
        details="""\
The local half finds an em dash outside Cyrillic text, markdown, HTML tags and entities, backslash escapes such as
`\\!`, 4 of `!?` in a row, and [invisible controls](../channels.md#invisible-controls) such as a right-to-left
override. The persona's `allowed_chars` are exempt. Its [`channel`](../channels.md) changes the list.""",
        held=(
            "markup that is not yet closed. In a chat whose script is not Cyrillic, it holds all from an em dash, "
            "which only a mostly Cyrillic bubble excuses. On Telegram and on voice, "
            "it holds all from the first tag or entity."
        ),
        examples=[Example("It is **free**", "**free**", "It is free!!")],
    ),
)
