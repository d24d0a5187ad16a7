"""Findings without the secrets of their bubble, whichever code they have."""

import re
from collections.abc import Iterable
from itertools import islice

from replycheck.model.codes import Code
from replycheck.model.findings import Finding
from replycheck.model.wording import excerpt
from replycheck.values.secrets import MASK, masked, secrets_in

_SHORTEST_SOUGHT = 8  # a shorter one could be a word of the message itself
_MOST_SOUGHT = 20


def masked_findings(findings: list[Finding], text: str) -> list[Finding]:
    """If SECRET is among them. A fault that lies inside a refused secret goes with it, and is left out."""
    if Code.SECRET not in [each.code for each in findings]:
        return findings
    hidden, values = masked(text), secret_values([text])
    level = max((each.severity for each in findings if each.code == Code.SECRET and each.acts), default=0)
    kept = []
    for finding in findings:
        quote = hidden[finding.span.start : finding.span.end] if finding.span else finding.quote
        message = finding.message
        if finding.code != Code.SECRET:
            if quote != finding.quote:
                if finding.severity <= level and not quote.strip(MASK):
                    continue
                message = _replaced(message, finding.quote, quote)
                message = _replaced(message, excerpt(finding.quote), excerpt(quote))
            message = without(values, message)  # a user's function may put any part of the bubble there
        kept.append(finding._replace(quote=quote, message=message))
    return kept


def secret_values(texts: Iterable[str]) -> list[str]:
    """To be masked also where nothing around them shows what they are."""
    values = (
        text[start:end] for text in texts for start, end, _ in secrets_in(text) if end - start >= _SHORTEST_SOUGHT
    )
    return list(dict.fromkeys(islice(values, _MOST_SOUGHT)))


def without(values: Iterable[str], text: str) -> str:
    for value in values:
        text = text.replace(value, MASK * len(value))
    return text


def _replaced(message: str, old: str, new: str) -> str:
    if len(old) >= _SHORTEST_SOUGHT:
        return message.replace(old, new)
    return re.sub(rf"(?<!\w){re.escape(old)}(?!\w)", lambda _: new, message) if old else message
