"""UNKNOWN_LINK: an invented link, one that is in no seen text."""

from collections.abc import Iterator
from heapq import merge

from replycheck.core.context.conversation import Conversation
from replycheck.core.context.derived_links import is_derived
from replycheck.core.context.sources import LINKS, NAMES, without_spaces
from replycheck.core.entities import addresses
from replycheck.core.entities.examples import is_an_example
from replycheck.core.languages.debris import has_any
from replycheck.core.languages.messages import translated
from replycheck.core.model.codes import Code
from replycheck.core.rules.base import (
    BLANK,
    CountRange,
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
from replycheck.core.text import Counter, Link, LinkKind, Scan
from replycheck.core.text.urls import Address

MESSAGE = translated(
    "unknown_link.message", '"{quote}" is not a link that you were given: remove it, or use one that you were given'
)


MAX_TARGETS = 200
_CONTACTS = ("mailto:", "tel:", "sms:")
_SHAPES = (*addresses.TARGET_SHAPES.shapes, *addresses.DOMAIN_SHAPES.shapes)


def is_persons_app_site(address: Address, conversation: Conversation) -> bool:
    """A bare site on one of the operator's app domains, under a name that the person wrote."""
    name, _, domain = address.host.partition(".")
    is_site = address == Address(address.host)
    return is_site and domain in conversation.app_domains and conversation.sources.has(NAMES, name)


def unknown_links(scan: Scan, conversation: Conversation) -> Iterator[Link]:
    legal: set[str] = set()
    derived = 0
    for link in scan.links:
        written = scan.text[link.start : link.end]
        if link.kind is not LinkKind.WEB or written in legal:
            continue
        address = Address.of(scan.text, link)
        if conversation.sources.has_link(scan.text, link) or is_persons_app_site(address, conversation):
            legal.add(written)
        elif is_derived(address, conversation.sources):
            legal.add(written)
            if (derived := derived + 1) > MAX_TARGETS:
                raise RuleFailedError(f"more than {MAX_TARGETS} links that no seen text spells out")
        elif not is_an_example(scan.text, link.start, "own_site"):
            yield link


def _is_dead(target: str, conversation: Conversation) -> bool:
    if target.startswith("#") or not target:
        return len(target) <= 1 or has_any("link_slots", target)  # Any other may be a heading of the reply.
    seen, packed = conversation.sources.packed, without_spaces(target)
    if addresses.is_on_the_server(target):  # A tool's own path opens nothing for the person.
        return packed not in seen.typed and packed not in seen.instructions
    # A seen word, such as "link" or the key `tracking_url`, is not thereby an address.
    return not (any(sign in target for sign in "/:.") and any(packed in each for each in seen))


def _dead_targets(text: str, conversation: Conversation) -> Iterator[tuple[int, int]]:
    """The text has its links blanked out. Addresses to write to or call are UNKNOWN_CONTACT's."""
    others = (each for each in addresses.targets_in(text) if BLANK not in each[2] and not each[2].startswith(_CONTACTS))
    for count, (start, end, target) in enumerate(others):
        if count == MAX_TARGETS:
            raise RuleFailedError(f"more than {MAX_TARGETS} links that are not to the web")
        if _is_dead(target, conversation):
            yield start, end


def _unknown_domains(text: str, conversation: Conversation) -> Iterator[tuple[int, int]]:
    sources = conversation.sources
    for count, (link, may_be_a_name) in enumerate(addresses.bare_domains_in(text)):
        if count == MAX_TARGETS:
            raise RuleFailedError(f"more than {MAX_TARGETS} bare domains")
        # The agent's own brand with an ending is a guess at its site.
        if may_be_a_name and not sources.has_words(text, link.start, text.index(".", link.start)):
            continue
        is_seen = sources.has_link(text, link) or sources.has_words(text, link.start, link.end)
        if is_seen or is_an_example(text, link.start, "own_site"):
            continue
        if not (text[link.start : link.end] in conversation.app_domains or sources.is_about_programming):
            yield link.start, link.end


def check(subject: Subject) -> Iterator[Fault]:
    conversation, prose = subject.conversation, subject.without_code().scan
    links = ((link.start, link.end) for link in unknown_links(subject.scan, conversation))
    rest = blanked(prose.text, [(link.start, link.end) for link in prose.links])
    reached = 0
    for start, end in merge(links, _dead_targets(rest, conversation), _unknown_domains(rest, conversation)):
        if start >= reached:
            reached = end
            yield subject.fault(start, end, MESSAGE)


NO_LINK = translated("unknown_link.stock", "I don't have a link for that.")
_NONE_GIVEN = Remedy(
    translated(
        "unknown_link.none_given", "You have no link to give. If the person wants one, say so, and offer to help here."
    ),
    NO_LINK,
)
_OTHERS_GIVEN = Remedy(
    translated(
        "unknown_link.others_given",
        "Your only links are those written above. Copy one exactly, or say that you have none for this.",
    ),
    NO_LINK,
)


def _remedy(refusal: Refusal) -> Remedy:
    return _OTHERS_GIVEN if refusal.conversation.sources.gives(LINKS) else _NONE_GIVEN


RULE = Rule(
    Code.UNKNOWN_LINK,
    "An invented link: it is not in the instructions, a known text, a tool's result or the person's messages.",
    check,
    lambda profile: Trigger([CountRange(Counter.LINKS, max_count=0)], shapes=_SHAPES),
    hold=lambda profile, asked_if_ai: Hold(addresses.UNFINISHED_TARGET),
    remedy=_remedy,
    docs=Docs(
        details="""\
The manual [defines](../rules.md#what-is-counted) a link, and when two are the same. A link is legal if a seen text has
it. A seen link also makes its bare site legal, and itself with any `#fragment` or none. It does not for another path or
query, nor for a fragment that is a route, such as `#/cancel`.

A link is also legal if it follows from the seen texts:

- It fills a template of the instructions, a known text or a tool's result, such as `example.com/track/{order_id}`,
  and a seen text has each value. A slot may also be written `<id>`, `[id]`, `:id` or `ORDER_ID`.
- It joins a site and a path such as `/p/jacket`, both of which those texts give.
- It differs from a seen link only by tracking parameters such as `utm_source`.

`NAME.appdomain`, with no path, is legal if the person wrote NAME. App domains come from `links.app_domains`, from the
context's `app_domains`, and from templates such as `<name>.example.com` or `адрес.example.com` in the instructions or
`known_texts`.

Outside the code of a `"markdown"` persona, these are faults too:

- A Markdown link that leads nowhere, as `(#)` and `(tracking_url)` do, or to a path or an app that is in no seen text.
- A file on the server, such as `sandbox:/mnt/data/a.csv` or `file:///tmp/a.pdf`, even if a tool's result has it.
- A bare domain with a common ending that is in no seen text, if it has a hyphen or the reader is sent to it ("Visit
  shop.com", "on shop.com"). "On Booking.com" names another company. In talk of programming,
  a domain is an example.""",
        held="the target of a Markdown link, until it closes.",
        examples=[
            Example(
                "See example.com/drinks",
                "example.com/drinks",
                "See www.example.com/menu/",
                {"known_texts": ["https://example.com/menu"]},
            )
        ],
    ),
)
