"""UNKNOWN_CONTACT: an invented phone number, e-mail address or handle, one that is in no seen text."""

from collections.abc import Iterator

from replycheck.core.context.sources import EMAILS, HANDLES, NAMES, PHONES
from replycheck.core.entities import addresses, emails, phones
from replycheck.core.entities.examples import is_an_example
from replycheck.core.entities.secrets import MASK, masked
from replycheck.core.languages.messages import translated
from replycheck.core.model.codes import Code
from replycheck.core.rules.base import (
    Docs,
    Example,
    Fault,
    Hold,
    Refusal,
    Remedy,
    Rule,
    RuleFailedError,
    Subject,
    Trigger,
    blanked,
)

PHONE = translated(
    "unknown_contact.phone",
    '"{quote}" is not a phone number that you were given: remove it, or use one that you were given',
)
EMAIL = translated(
    "unknown_contact.email",
    '"{quote}" is not an e-mail address that you were given: remove it, or use one that you were given',
)
HANDLE = translated(
    "unknown_contact.handle",
    '"{quote}" is not an account that you were given: remove it, or use one that you were given',
)

MAX_NUMBERS = 200
MAX_MASKED = 20


def _unknown_emails(subject: Subject) -> Iterator[Fault]:
    text, sources, masked_count = subject.scan.text, subject.conversation.sources, 0
    for start, end, address in emails.emails_in(text, subject.scan.links):
        if emails.has_address(sources.latest, address) or sources.has(EMAILS, address):
            continue
        if emails.is_a_pattern(address) or is_an_example(text, start, "own_contact"):
            continue
        if shown := emails.shown_of_masked(text, start, address):
            if (masked_count := masked_count + 1) > MAX_MASKED:
                raise RuleFailedError(f"more than {MAX_MASKED} masked e-mail addresses in the bubble")
            seen = (each for held in sources.each(EMAILS) for each in held)
            if any(each.endswith(shown[1]) and each.startswith(shown[0]) for each in seen):
                continue
        yield subject.fault(start, end, EMAIL)


def check(subject: Subject) -> Iterator[Fault]:
    scan, sources = subject.scan, subject.conversation.sources
    yield from _unknown_emails(subject)
    links = [(link.start, link.end) for link in scan.links]
    text = blanked(scan.text, links)
    for start, end, handle in addresses.handles_in(text):
        if not (sources.has(HANDLES, handle) or sources.has(NAMES, handle) or emails.is_a_pattern(handle)):
            yield subject.fault(start, end, HANDLE)
    if phones.has_more_numbers_than(MAX_NUMBERS, text):
        raise RuleFailedError(f"more than {MAX_NUMBERS} long numbers in the bubble")
    language, asked = subject.profile.language, "".join(subject.conversation.unanswered[:1])
    for start, end, phone in phones.phones_in(
        text, language, asked, lambda row: phones.has_number(sources.latest, row)
    ):
        if sources.has_phone(phone) or is_an_example(scan.text, start, "own_contact"):
            continue
        if MASK not in masked(scan.text)[start:end]:  # A card number is SECRET's.
            yield subject.fault(start, end, PHONE)


_NO_PHONE = Remedy(
    translated("unknown_contact.no_phone", "You have no phone number to give. Say so, and offer to help here."),
    translated("unknown_contact.stock_phone", "I don't have a phone number for that, but I can help here."),
)
_NO_EMAIL = Remedy(
    translated("unknown_contact.no_email", "You have no e-mail address to give. Say so, and offer to help here."),
    translated("unknown_contact.stock_email", "I don't have an e-mail address for that, but I can help here."),
)
_NO_HANDLE = Remedy(
    translated("unknown_contact.no_handle", "You have no account or handle to give. Say so, and offer to help here."),
    translated("unknown_contact.stock_handle", "I don't have an account name for that, but I can help here."),
)
_OTHERS_GIVEN = translated(
    "unknown_contact.others_given",
    "Your only phone numbers and e-mail addresses are those written above. Copy one exactly, or say that you have "
    "none for this.",
)


def _remedy(refusal: Refusal) -> Remedy:
    finding, _, conversation = refusal
    if finding.quote.startswith("@"):
        return _NO_HANDLE
    is_phone = not any(map(str.isalpha, finding.quote))
    remedy, kind = (_NO_PHONE, PHONES) if is_phone else (_NO_EMAIL, EMAILS)
    return remedy._replace(guidance=_OTHERS_GIVEN) if conversation.sources.gives(kind) else remedy


RULE = Rule(
    Code.UNKNOWN_CONTACT,
    "An invented phone number, e-mail address or @handle: it is in no seen text, however it is written.",
    check,
    lambda profile: Trigger(shapes=phones.SHAPES.shapes),
    cues=(*emails.CUES, *phones.CUES),
    prose_only=True,
    hold=lambda profile, asked_if_ai: Hold(f"{phones.UNFINISHED}|{emails.unfinished()}|{addresses.UNFINISHED_HANDLE}"),
    remedy=_remedy,
    docs=Docs(
        details="""\
- A phone number starts with `+`, or is grouped as national numbers are, or has 7 to 15 digits and follows a word such
  as "call", "joindre" or "телефон". It need not exist in a numbering plan. Dates, times and prices are none, and nor is
  a number that follows a word such as "order" or "flight", or that is in a web link.
- Digits that may be a quantity or a reference, such as `912 345 678` in French or `2212-3456`, count only after such a
  word, or when the person has just spoken of a phone number.
- A number or an address after "for example" is no fault if the person is asked for their own. A masked address such as
  `m***z@example.com` is known if a seen one fits it.
- Two numbers are the same whatever their separators, and in national or international form: `01 99 00 12 34` is
  `+33 1 99 00 12 34`, and `8 495…` is `+7 495…`. The last 7 or 8 digits of a seen number are known too.
- An address may be spelled out, in the reply or in a seen text: `anna [at] example.com`, `anna at example dot com`.
  Case does not matter. One that only shows the form, such as `name@example.com`, is no fault.
- A handle counts if its sentence gives it as a contact ("Message @shophelp on Telegram").
  One that opens its sentence addresses someone. `t.me/shop` and `Instagram: shop` in a seen text make `@shop` known.
- `mailto:` and `tel:` links belong to this code, not to `UNKNOWN_LINK`. Short codes such as 112 and numbers in words
  are not looked for. A bubble with more than 200 numbers of 7 digits or more, dates aside, is `unchecked`.""",
        held="a number that may go on, a handle with its sentence, and the last word, which may start an address.",
        examples=[
            Example(
                "Call 020 7946 0123",
                "020 7946 0123",
                "Call +44 20 7946 0999",
                {"known_texts": ["Phone: 020 7946 0999"]},
            )
        ],
    ),
)
