"""A tool call or raw data in a code fence. How the block opens tells it from code that a person may want."""

from collections.abc import Iterator

from replycheck.core.rules.artifact.debris import MAX_CANDIDATES, Debris, DebrisKind, Finder, Lazy, shape
from replycheck.core.rules.base import RuleFailedError, Subject
from replycheck.core.text.code_spans import code_spans

_OPENING = 200  # So many characters of a block are read.
_FENCE = r"(?:`{3,9}+|~{3,9}+)"
UNFINISHED_FENCE = (
    rf"(?:```|~~~)(?:[ ]?[\w-]*+\s++)?(?:(?:[\[{{<]|Traceback|await |[\w.]++[(:])[^`]{{0,{_OPENING}}})?\Z"
)
_BLOCK = Lazy(
    rf"""[ \t]*+ (?P<fence>{_FENCE}) (?:
        (?P<harness> [ ]?(?:tool|function)(?:[_-]\w+)?\s
                   | (?:\w*+\s++)? (?:print\()? (?:default_api|functions)\.\w+\( )
      | (?:[ ]?\w*+\s++)? (?:
          (?P<call> [\[{{] (?=(?s:.*?)["'](?:name|tool|tool_name|function|action|recipient_name)["']\s?:)
                           (?=(?s:.*?)["'](?:arguments|args|parameters|params|input|action_input|tool_input)["']\s?:)
                  | <(?:tool|function|invoke) | (?:tool|function|action)(?:_\w+)?:[ ][a-z]+_[a-z] )
        | (?P<trace> Traceback[ ]\(most | [\w.]*(?:Error|Exception):[ ] )
        | (?:\[\s*+)? \{{ \s*+ ["'][^"'\n]+["'] \s?:
        | (?:print\(|await[ ])? [a-z]+(?:_[a-z]+|[A-Z][a-z]+)++ \( \s*+ (?:\w+[ ]?[=:]|["'{{)])
        | (?!print)[a-z]{{4,}}+ \( \s*+ \w+=["'] ) )"""
)


def _find(subject: Subject) -> Iterator[Debris]:
    text, sources = subject.scan.text, subject.conversation.sources
    spans = code_spans(text)
    blocks = filter(None, (_BLOCK.re.match(text, start, min(end, start + _OPENING)) for start, end in spans))
    ends = dict(spans)
    for count, block in enumerate(blocks):
        if count == MAX_CANDIDATES:
            raise RuleFailedError(f"more than {MAX_CANDIDATES} blocks of data: the rest were not checked")
        # With no message of the person, nothing shows that data was not asked for.
        if block["harness"] or ((block["call"] or sources.from_person) and not sources.is_about_programming):
            kind = DebrisKind.ERROR if block["trace"] else DebrisKind.OBJECT
            end = ends[block.start()]
            body = text[block.end("fence") : end].rstrip("`~ \t\r\n")
            yield Debris(block.start("fence"), end, kind, witness=body.partition("\n")[2] or body)


FINDERS = (Finder(_find, (), [shape(*"```"), shape(*"~~~")], reads_code=True),)
