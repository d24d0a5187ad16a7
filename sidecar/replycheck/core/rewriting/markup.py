"""Converting markdown and HTML to a channel's own markup.

What has no equivalent there stays as it is, and so stays a fault: struck words in a plain chat, a link with no
address, a stage direction.
"""

import html
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from replycheck.core.languages.typography import stage_directions
from replycheck.core.rules.bad_char import EMPHASIS, MARKUP
from replycheck.core.text import LinkFinder, ssml, telegram
from replycheck.core.text.code_spans import code_spans
from replycheck.core.text.lazy_regex import LazyRegex
from replycheck.core.text.web_markup import ATTRIBUTES, BLOCK_TAGS, INLINE_TAGS, TAG, escapes_in

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

Marks = tuple[str, str]
_NONE = ("", "")


class Format(NamedTuple):
    """How a channel writes each kind of markup."""

    bold: Marks = _NONE
    italic: Marks = _NONE
    struck: Marks = ("~~", "~~")
    code: Marks = _NONE
    block: Marks = _NONE
    bullet: str = ""
    is_html: bool = False


_PLAIN = Format()
_WHATSAPP = Format(("*", "*"), ("_", "_"), ("~", "~"), ("`", "`"), ("```\n", "\n```"), "- ")
_TELEGRAM = Format(
    ("<b>", "</b>"), ("<i>", "</i>"), ("<s>", "</s>"), ("<code>", "</code>"), ("<pre>", "</pre>"), "• ", is_html=True
)
_FORMATS = {"whatsapp": _WHATSAPP, "telegram": _TELEGRAM}

_STYLE_OF_TAG = dict.fromkeys(("b", "strong", "h1", "h2", "h3", "h4", "h5", "h6"), "bold") | {
    "i": "italic",
    "em": "italic",
    "s": "struck",
    "del": "struck",
    "strike": "struck",
}
_FIRST_PLACEHOLDER = 0xF0000  # Two planes of private use start here, which is more than a bubble can need.
_PLACEHOLDER = LazyRegex("[\U000f0000-\U0010ffff]")
# A parser would take these for markup, and drop them.
_LITERAL = LazyRegex(
    r"""\*{4,}+(?![^\n]*\*{4}[ \t]*$)(?<!\w\*{4}) | (?<=\d)\*++(?=\d) | (?<=[^\W_])\*(?=[^\W_])
      | __\w+__(?=\(|\.py) | ^[ ]*(?:\+|\#(?=[ ]+(?:of|\d+)[ ]))(?=[ ])""",
    re.VERBOSE | re.MULTILINE,
)
# A mask, a blank or a phone's code: "(9**) ***-**-34", "___/___", "*145*[number]#".
_MASKED = LazyRegex(r"(?<!\S)(?:(?![*_]++(?!\S))[\d()+.,/«»-]*+[*_][\d*_()+.,/«»-]*+(?!\S)|\*\d[^\s#]{0,40}+#)")
_STARRED = LazyRegex(r"(?<![\w*])\*([^*\n]{1,60})\*(?![\w*])")
_STARS_IN_A_WORD = LazyRegex(r"(?<=[^\W_])\*{2,}+(?=[^\W_])")
_BULLET = LazyRegex(r"^[ ]*[-*](?=[ ])", re.MULTILINE)
_MINUS_OR_FOOTNOTE = LazyRegex(r"^[ ]*(?:-(?=[ ][\d$€£])|\*(?=[ ]))", re.MULTILINE)
_ELEMENT = LazyRegex(
    rf"<({'|'.join([*INLINE_TAGS, *_STYLE_OF_TAG])})({ATTRIBUTES})>((?:[^<]++|<(?![/a-z]))*+)</\1>", re.IGNORECASE
)
_LIST = LazyRegex(rf"<ol({ATTRIBUTES})>((?:(?!</?[ou]l\b).)*+)</ol>", re.IGNORECASE | re.DOTALL)
_ITEM = LazyRegex(rf"<li{ATTRIBUTES}>\s*", re.IGNORECASE)
_HREF = LazyRegex(r"""href=["']?([^\s"']+)""", re.IGNORECASE)
_START = LazyRegex(r"""start=["']?([0-9]{1,6})""", re.IGNORECASE)
_BREAKS = LazyRegex(r"(?<!\s)\s*+(?:\0\s*+)++")
_LOOSE_BOLD = LazyRegex(r"\*\*(?=\S)([^*\n]{1,300})\*\*")
_FIGURE_OR_WORD = LazyRegex(r"\d+|[^\W\d_]+")
_MAX_NESTING = 6


@cache
def parser() -> "MarkdownIt":
    """It knows no rule that would drop a text's own signs, such as the `>` of `> 5 kg`, and leaves links as written."""
    from markdown_it import MarkdownIt

    rules = "table fence hr list heading newline escape backticks strikethrough emphasis link image entity"
    markdown = MarkdownIt("zero", {"maxNesting": 40}).enable(rules.split())
    markdown.normalizeLink = lambda url: url  # type: ignore[method-assign]
    markdown.validateLink = lambda url: True  # type: ignore[method-assign]
    markdown.parse("*a*")  # This builds its chains of rules, before two threads can.
    return markdown


def convert_markup(text: str, channel: str | None, finder: LinkFinder, allowed: str = "") -> str:
    """The text in the channel's own markup. The `allowed` signs are no markup."""
    return _Conversion(_FORMATS.get(channel or "", _PLAIN), finder).of(text, allowed, keeps_ssml=channel == "voice")


def _replaced(text: str, spans: Iterable[tuple[int, int]], replace: Callable[[str], str]) -> str:
    """Of two spans that overlap, the first is replaced."""
    pieces, position = [], 0
    for start, end in spans:
        if start >= position:
            pieces += [text[position:start], replace(text[start:end])]
            position = end
    return "".join(pieces) + text[position:]


class _Conversion:
    """One text's conversion. What is already final hides from the parser behind a character of private use."""

    def __init__(self, target: Format, finder: LinkFinder) -> None:
        self._format, self._finder = target, finder
        self._finals: list[str] = []

    def of(self, written: str, allowed: str, *, keeps_ssml: bool) -> str:
        text = _PLACEHOLDER.re.sub(lambda match: self._placeholder(match[0]), written.replace("\0", "\ufffd"))
        if keeps_ssml and (markup := ssml.parse(text)).elements:
            text = _replaced(text, sorted(each.span() for each in (*markup.tags, *markup.entities)), self._hidden)
        text = self._without_literals(self._without_html(self._without_own_markup(text)), allowed)
        converted = "\n".join(self._lines(text))
        # The parser drops what is malformed or nested too deep, such as the surplus cell of a row.
        prose = _FIGURE_OR_WORD.re.findall(re.sub(r"&#?\w+;|\(<?(?:mailto|tel):|(?:```|~~~).*", " ", text))
        if not all(word in converted for word in set(prose)):
            return written
        return self._restored(converted).strip()

    def _placeholder(self, final: str) -> str:
        self._finals.append(final)
        return chr(_FIRST_PLACEHOLDER + len(self._finals) - 1)

    def _hidden(self, final: str) -> str:
        return self._placeholder(self._restored(final)) if final else ""

    def _literal(self, text: str) -> str:
        return self._hidden(self._escaped(text))

    def _restored(self, text: str) -> str:
        finals = self._finals
        return _PLACEHOLDER.re.sub(
            lambda match: finals[index] if (index := ord(match[0]) - _FIRST_PLACEHOLDER) < len(finals) else match[0],
            text,
        )

    def _escaped(self, text: str) -> str:
        return html.escape(text, quote=False) if self._format.is_html else text

    def _without_own_markup(self, text: str) -> str:
        """Hides the signs of code, and the tags that the channel accepts."""
        text = _replaced(text, code_spans(text), lambda code: re.sub(r"[<\\]", lambda at: self._literal(at[0]), code))
        if not self._format.is_html:
            return text
        text = _replaced(text, telegram.parse(text).code, self._inside_a_code_tag)
        tags = (tag.span() for each in telegram.parse(text).elements for tag in (each.opening, each.closing))
        return _replaced(text, sorted(tags), self._hidden)

    def _inside_a_code_tag(self, code: str) -> str:
        return self._hidden(_replaced(code, telegram.parse(code).faults, self._escaped))

    def _without_html(self, text: str) -> str:
        if "<" not in text:
            return text
        text = _LIST.re.sub(_numbered, text)
        for _ in range(_MAX_NESTING):
            text = TAG.re.sub(_without_block_tag, _ELEMENT.re.sub(self._element, text))
        return _BREAKS.re.sub(_line_break, TAG.re.sub(_without_stray_tag, text))

    def _element(self, element: re.Match[str]) -> str:
        name, attributes, content = element[1].lower(), element[2], element[3]
        if name == "a" and (href := _HREF.re.search(attributes)):
            return f"[{content}](<{href[1]}>)"
        if name == "s" and self._format is _PLAIN:
            return element[0]
        opening, closing = getattr(self._format, _STYLE_OF_TAG.get(name, ""), _NONE)
        content = self._styled((self._hidden(opening), self._hidden(closing)), content)
        return f"\0{content}\0" if name in BLOCK_TAGS else content

    def _without_literals(self, text: str, allowed: str) -> str:
        text = _replaced(text, [each.span() for each in escapes_in(text)], self._unescaped)
        text = re.sub(r"\\(?!\n)", lambda match: self._literal(match[0]), text)
        text = _replaced(text, [link[:2] for link in self._finder.find(text)], self._link_as_written)
        if signs := "".join(set(allowed) & set("*_~`#-|[")):
            text = re.sub(f"[{re.escape(signs)}]", lambda match: self._literal(match[0]), text)
        text = _STARRED.re.sub(
            lambda match: self._literal(match[0]) if any(stage_directions(f"[{match[1]}]")) else match[0], text
        )
        marks = {edge for each in EMPHASIS.re.finditer(text) for edge in (each.start(), each.end(1) - 1)}
        text = _MASKED.re.sub(
            lambda match: self._literal(match[0]) if marks.isdisjoint(range(*match.span())) else match[0], text
        )
        text = "\n".join(map(self._without_masked_words, text.split("\n")))
        if len(_BULLET.re.findall(text)) == 1:
            text = _MINUS_OR_FOOTNOTE.re.sub(lambda match: self._literal(match[0]), text)
        return _LITERAL.re.sub(lambda match: self._literal(match[0]), text)

    def _without_masked_words(self, line: str) -> str:
        """The stars of `f**k` pair with none that stand at the edge of a word, unlike those of `**free**ly`."""
        rest = _STARS_IN_A_WORD.re.sub("", line)
        return line if rest.count("**") % 2 else _STARS_IN_A_WORD.re.sub(lambda match: self._literal(match[0]), line)

    def _unescaped(self, escape: str) -> str:
        if escape[1] not in "urn":
            return self._literal(escape[1])
        meant: str = json.loads(f'"{escape}"').replace("\r", "")
        is_text = meant.replace("\n", "").replace("\xa0", "").replace("\u202f", "").isprintable()
        return meant if is_text else self._literal(escape)

    def _link_as_written(self, link: str) -> str:
        return self._literal(link.replace("&amp;", "&") if self._format.is_html else link)

    def _lines(self, text: str) -> Iterator[str]:
        """Each block stays on its own lines, and a blank line stays where there was one."""
        source = re.split(r"\r\n?|\n", text)
        tokens = iter(parser().parse(text))
        marker, depth, is_heading, reached = "", 0, False, 0
        for token in tokens:
            if token.map and token.map[0] > reached:
                if not source[token.map[0] - 1].strip() and token.type != "hr":
                    yield ""
                reached = token.map[0]
            indent = "  " * max(0, depth - 1)
            if token.type == "list_item_open":
                marker += f"{token.info}{token.markup} " if token.info else self._format.bullet
                depth += 1
            elif token.type == "list_item_close":
                yield from filter(str.strip, [indent + marker.rstrip()])
                marker, depth = "", depth - 1
            elif token.type in ("heading_open", "heading_close"):
                is_heading = token.nesting > 0
            elif token.type == "table_open":
                yield from self._rows(tokens)
            elif token.type in ("inline", "fence"):
                line = self._fence(token) if token.type == "fence" else self._inline(token, is_bold=is_heading)
                yield indent + marker + line
                marker = ""

    def _rows(self, tokens: Iterator["Token"]) -> Iterator[str]:
        """A row becomes a line, in which each cell follows the name of its column."""
        rows: list[list[str]] = []
        for token in tokens:
            if token.type == "table_close":
                break
            if token.type == "tr_open":
                rows.append([])
            elif token.type == "inline":
                rows[-1].append(self._inline(token))
        names, *rows = rows
        for row in rows or [[""] * len(names)]:
            cells = (
                f"{name.rstrip(': ')}: {cell}" if name and cell else cell or ("" if rows else name)
                for name, cell in zip(names, row, strict=True)
            )
            yield self._format.bullet + "; ".join(filter(None, cells))

    def _fence(self, token: "Token") -> str:
        code, language = token.content.strip("\n"), token.info.strip()
        if not re.fullmatch(r"[\w+#-]{0,20}", language) or not code:  # These are the first words, and no language.
            code, language = f"{language}\n{code}".strip(), ""
        if self._format is _PLAIN and language not in ("", "markdown", "md", "text") and MARKUP.re.search(code):
            return f"```{language}\n{code}\n```"  # Without the fence, its signs would be taken for markup.
        return _between(self._format.block, self._escaped(code))

    def _inline(self, token: "Token", *, is_bold: bool = False) -> str:
        bold = self._format.bold
        text = self._spans(iter(token.children or ()), [bold] if is_bold else [])
        # Markdown does not close `**Total:**5`, though its writer meant to.
        text = _LOOSE_BOLD.re.sub(lambda match: _between(_NONE if is_bold else bold, match[1]), text)
        return self._styled(bold, text) if is_bold else text

    def _styled(self, marks: Marks, text: str) -> str:
        """On WhatsApp, a mark right after a link could be read as a part of it."""
        if self._format is _WHATSAPP:
            shown = self._restored(text).rstrip()
            if any(link.end == len(shown) for link in self._finder.find(shown)):
                return text
        return _between(marks, text)

    def _spans(self, tokens: Iterator["Token"], around: Sequence[Marks]) -> str:
        """The text up to the token that closes the span. A style that is `around` it is not opened again."""
        text = ""
        for token in tokens:
            if token.nesting < 0:
                break
            if token.type == "link_open":
                text += self._link(self._spans(tokens, around), token)
            elif token.type == "image":
                text += self._link(self._spans(iter(token.children or ()), around), token)
            elif token.nesting > 0:
                # One star is bold on WhatsApp, and a writer who uses it there means that.
                is_own_bold = self._format is _WHATSAPP and token.markup == "*" and self._format.bold not in around
                marks = getattr(self._format, "bold" if is_own_bold else _STYLE_OF_TAG[token.tag])
                content = self._spans(tokens, [*around, marks])
                text += content if marks in around else self._styled(marks, content)
            elif token.type == "code_inline":
                is_kept = self._format is _PLAIN and MARKUP.re.search(self._restored(token.content))
                text += _between(("`", "`") if is_kept else self._format.code, self._escaped(token.content))
            else:
                text += "\n" if token.type.endswith("break") else self._escaped(token.content)
        return text

    def _link(self, label: str, token: "Token") -> str:
        target = self._restored(self._escaped(str(token.attrs.get("href", token.attrs.get("src")))))
        label = " ".join(filter(None, [label.strip(), self._escaped(str(token.attrs.get("title", "")))]))
        address = re.sub(r"^(?:mailto|tel):", "", target)
        if address == target and not any(link.start == 0 for link in self._finder.find(target)):
            return f"[{label}]({target})"
        shown = self._restored(label).rstrip("/")
        if not shown or (shown in address and ("." in shown or shown == address)):
            return address
        if self._format.is_html and telegram.parse(tag := f'<a href="{target}"></a>').elements and "<a " not in label:
            return f"{tag.removesuffix('</a>')}{label}</a>"
        return f"{label} ({address})"


def _between(marks: Marks, text: str) -> str:
    """The marks go next to the words, since WhatsApp ignores one that stands by a space."""
    words = text.strip()
    return text.replace(words, f"{marks[0]}{words}{marks[1]}", 1) if words else text


def _numbered(ordered: re.Match[str]) -> str:
    first = int(start[1]) if (start := _START.re.search(ordered[1])) else 1
    before, *items = _ITEM.re.split(ordered[2])
    return before + "".join(f"\0{number}. {item}" for number, item in enumerate(items, first)) + "\0"


def _without_block_tag(tag: re.Match[str]) -> str:
    """A null stands where a line must end."""
    name = tag[2].lower()
    if name not in BLOCK_TAGS or name in _STYLE_OF_TAG or (name not in ("br", "hr") and _is_named(tag)):
        return tag[0]
    return "\0- " if name == "li" and not tag[1] else "\0"


def _without_stray_tag(tag: re.Match[str]) -> str:
    name = tag[2].lower()
    is_kept = name not in BLOCK_TAGS + INLINE_TAGS or "href" in tag[3].lower() or _is_named(tag)
    return tag[0] if is_kept else ""


def _is_named(tag: re.Match[str]) -> bool:
    """Whether it is a word of its sentence: "use the <b> tag"."""
    before, after = tag.string[max(0, tag.start() - 2) : tag.start()], tag.string[tag.end() : tag.end() + 1]
    return not tag[1] and before[:1].isalpha() and before[1:] == " " and after in (" ", ".", ",")


def _line_break(run: re.Match[str]) -> str:
    """A cell of a table must stay on its line."""
    text = run.string
    if text.startswith("|", text.rfind("\n", 0, run.start()) + 1) and "\n" not in run[0]:
        return ", "
    return "\n\n" if run[0].count("\n") > 1 else "\n"
