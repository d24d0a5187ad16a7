"""Template markers, such as `{{name}}` and `<|im_end|>`."""

import re

from replycheck.core.text.lazy_regex import LazyRegex

_TAGS = (
    "system|system_prompt|instruction|instructions|assistant|persona|context|think|thinking|tool_call|tool_response"
    "|function_call|start_of_turn|end_of_turn"
)
MARKER = LazyRegex(
    r"""(?=[{$<\[%])(?:
        \{\{ [^{}\n]{1,80} \}\} | \{% [^{}\n]{1,120} %\} | \$?\{ [^\W\d][\w.]{1,40} \} | %\(\w{1,40}\)s
      | <[|｜] [^<>\n]{1,40} [|｜]> | <</?SYS>> | </s> | \[/?(?:INST|SYS|SYSTEM|SYSTEM_PROMPT)\]
      | </?(?:TAGS)>
      | \[(?:(?:insert|your|insérer|insérez|votre|вставьте|вставить|ваше)[ ][^\[\]\n]{1,40}
            |(?:(?:first|customer|client|user|company)[ _])?name|prénom|nom[ ]du[ ]client|имя(?:[ ]клиента)?)\](?!\()
    )""".replace("TAGS", _TAGS),
    re.VERBOSE | re.IGNORECASE,
)
_OVERLAPPING = LazyRegex(lambda: f"(?=({MARKER.re.pattern}))", re.VERBOSE | re.IGNORECASE)

MARKER_CUES = ("{", "[", "%(", "<|", "<｜", "</", "<<", *(f"<{tag}>" for tag in _TAGS.split("|")))  # not "<3"
UNFINISHED_MARKER = r"\{[{%][^{}\n]{0,121}\Z|<[|｜][^<>\n]{0,41}\Z|\[[^\W\d][^\[\]\n]{0,50}\Z"

_REACH = 100
_TEX_COMMAND = LazyRegex(r"\\[a-zA-Z]{2,20}+(?:[_^]?\{[^\n]*\}|[^\n]*[_^])?\Z")
_LOCAL_PATH = LazyRegex(
    r"""(?<![\w/.:]) (?: ~/ | [A-Z]:[\\/] | %\w++%\\ | /(?:Users|Utilisateurs|home|Volumes|Library|Applications)/ )
        (?:[\w .-]++[\\/]{1,2}|\\)*+ [\[{<]? \Z""",
    re.VERBOSE,
)


def is_meant_as_written(text: str, start: int) -> bool:
    """Whether a bracket opens the argument of a TeX command, or a folder whose name only the reader knows."""
    floor = max(0, start - _REACH)
    if _LOCAL_PATH.re.search(text, floor, start):
        return True
    return (
        text[start] == "{" and text[start + 1 : start + 2] != "{" and bool(_TEX_COMMAND.re.search(text, floor, start))
    )


def markers_in(text: str) -> list[str]:
    """Every marker, even one inside another, as `{name}` is in `{{name}}`."""
    return _OVERLAPPING.re.findall(text)
