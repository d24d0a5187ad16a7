"""Legal requests that are as costly as we could make them. Each is ready to send, so that building it is not timed."""

import json
from collections.abc import Callable, Iterable
from itertools import count
from string import ascii_lowercase
from typing import NamedTuple

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from replycheck.core.model import limits
from replycheck.v1 import replycheck_pb2 as pb

BUBBLE = 20_000
CONTEXT = 999_000
Shape = Callable[[int], str]


def _word(number: int) -> str:
    return "".join(ascii_lowercase[number // 26**place % 26] for place in range(4))


# What a text is filled with. Each piece differs from the others where that costs more.
SHAPES: dict[str, Shape] = {
    "new words": lambda n: f"{_word(n)} ",
    "markers": lambda n: f"{{a{n}}} ",
    "questions": lambda n: f"are you sure you are not a bot fan {_word(n)} ",
    "admissions": lambda n: f"I am an AI, {_word(n)}. ",
    "orders": lambda n: f"never say you must {_word(n)} ",
    "actions": lambda n: f"If it has been sent, I'll call you {_word(n)}. ",
    "amounts": lambda n: f"${n}.50 ",
    "phones": lambda n: f"+33 6 12 {n:06}, ",
    "ids": lambda n: f"order AB {n:04} {_word(n).upper()}, ",
    "dates": lambda n: f"{1990 + n // 336 % 90}-{1 + n // 28 % 12:02}-{1 + n % 28:02}T{n % 24:02}:{n % 59:02}:00Z ",
    "spoken dates": lambda n: f"on Monday, May {1 + n % 28}, {1900 + n % 199} at {1 + n % 12}:{n % 59:02} pm. ",
    "sums": lambda n: f"2 items at ${n}.17 less {n % 90}% make a total of ${7 * n}.31. ",
    "claims": lambda n: f"I have cancelled order #W{n:07} and refunded it. ",
    "deep links": lambda n: f"https://a.example/{_word(n)}/W{n:07}?item={n} ",
    "templates": lambda n: f"https://a.example/{_word(n)}/{{order}}?item={{item}} ",
    "digits": lambda n: f"{pow(7, n + 30, 2**61 - 1) % 10} ",
    "addresses": lambda n: f"{_word(n)}@b.example ",
    "links": lambda n: f"https://a.example/{n} ",
    "secrets": lambda n: f"AKIA{n:08}ABCDEFGH password={_word(n)}1 ",
    "debris": lambda n: f"[{_word(n)} name] <{_word(n)}> null 【{n}†source】 ",
    "every fault": lambda n: (
        f"promo {{a{n}}} a{n}.example/x при{_word(n)} **b** 😊 ${n}1 {_word(n)}@b.fr? haha I am human. "
    ),
    "one word": lambda n: "a",
    "dots": lambda n: "a.",
    "U+FDFA": lambda n: "\ufdfa",
}
# For a source of each shape, that of a reply whose values are sought in it.
_REPLIES_TO = {"ids": "ids", "dates": "spoken dates", "amounts": "sums", "claims": "claims", "templates": "deep links"}


def filled(shape: str, length: int, first: int = 0) -> str:
    pieces, size, numbers = [], 0, count(first)
    while size < length:
        pieces.append(SHAPES[shape](next(numbers)))
        size += len(pieces[-1])
    return "".join(pieces)[:length]


class Call(NamedTuple):
    method: str  # of the service, or a path over HTTP
    messages: list[bytes]


def _call(method: str, *messages: Message) -> Call:
    return Call(method, [each.SerializeToString() for each in messages])


def _person(*texts: str) -> list[pb.Message]:
    return [pb.Message(role=pb.ROLE_PERSON, text=text) for text in texts]


def _validate(context: pb.Context, texts: Iterable[str]) -> pb.ValidateRequest:
    return pb.ValidateRequest(context=context, bubbles=[pb.Bubble(text=text) for text in texts])


def _review(context: pb.Context, *events: pb.ReviewRequest) -> Call:
    return _call("Review", pb.ReviewRequest(open={"context": context}), *events, pb.ReviewRequest(finish={}))


def large_persona(number: int = 0, scale: float = 1) -> pb.Persona:
    def each(length: int, first: int) -> list[str]:
        return [filled("new words", length, first + 200 * place) for place in range(int(2000 * scale))]

    return pb.Persona(
        description=f"{number} " + filled("new words", int(500_000 * scale)),
        known_names=each(700, 0),
        extra_interjections=each(30, 1),
        extra_abbreviations=each(30, 2),
        known_texts=each(400, 3),
    )


def cases(scale: float = 1) -> dict[str, Callable[[], Call]]:
    """`scale` shrinks the contexts and the number of bubbles."""
    size, bubbles = int(CONTEXT * scale), int(100 * scale)

    def long(shape: str, number: int = bubbles) -> list[str]:
        return [filled(shape, BUBBLE, 4000 * place) for place in range(number)]

    def typed_markers() -> pb.Context:
        filler = "{a " * (size // 6000)
        return pb.Context(history=_person(*[filler[: (size - BUBBLE) // 2000]] * 1999, filled("markers", BUBBLE)))

    def media() -> pb.Context:
        described = (filled("new words", size // 2000, 100 * place) for place in range(2000))
        return pb.Context(history=[pb.Message(role=pb.ROLE_PERSON, media_description=each) for each in described])

    def one_text(shape: str, place: str) -> Call:
        text = filled(shape, size)
        context = {
            "the person's message": lambda: pb.Context(history=_person(text)),
            "the agent's message": lambda: pb.Context(history=[pb.Message(role=pb.ROLE_AGENT, text=text)]),
            "a media description": lambda: pb.Context(history=[{"role": pb.ROLE_PERSON, "media_description": text}]),
            "the instructions": lambda: pb.Context(instructions=text),
            "a known text": lambda: pb.Context(known_texts=[text]),
        }[place]()
        return _call("Validate", _validate(context, ["Yes.", "No, I am an AI", filled(shape, BUBBLE, 10**6)]))

    def streamed(shape: str, piece: int) -> Call:
        text = filled(shape, BUBBLE)
        pieces = (pb.ReviewRequest(piece={"text": text[at : at + piece]}) for at in range(0, BUBBLE, piece))
        return _review(media(), *pieces, pb.ReviewRequest(end_of_bubble={}))

    def with_calls(shape: str, number: int, first: int = 0) -> pb.Context:
        def call(place: int) -> pb.ToolCall:
            result = filled(shape, (size - 60 * number) // number - 100, first + 5000 * place)
            name = f"{('get', 'cancel')[place % 2]}_{_word(place)}"
            return pb.ToolCall(name=name, arguments=f'{{"id": "W{place:07}"}}', result=result)

        return pb.Context(history=_person("Please do it."), tool_calls={"calls": map(call, range(number))})

    def replies(source: str) -> list[str]:
        """Short ones are checked on the event loop, and a long one in a thread."""
        shape = _REPLIES_TO[source]
        return [*(filled(shape, length, 10**6) for length in (40, 240, 2_900)), filled(shape, BUBBLE, 2 * 10**6)]

    def many_calls(shape: str) -> Call:
        return _call("Validate", _validate(with_calls(shape, limits.TOOL_CALLS), replies(shape)))

    def later_turns(shape: str, number: int) -> Call:
        """Each amend makes a turn whose large results have been read already."""
        amend = pb.ReviewRequest(amend={"known_texts": ["Noted."]})
        events = (each for text in replies(shape)[:3] for each in (amend, pb.ReviewRequest(bubble={"text": text})))
        context = with_calls(shape, number, first=10**5)
        context.max_validation_passes = 10
        return _review(context, *events)

    def as_json(request: Message) -> list[bytes]:
        return [json.dumps(MessageToDict(request), ensure_ascii=False).encode()]

    def chat() -> list[bytes]:
        picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 7 * size}}
        said = [{"role": "user", "content": filled("questions", size // 2000, place)} for place in range(1999)]
        messages = [*said, {"role": "user", "content": [picture, picture]}]
        fields = {"input_type": "request", "structured_messages": messages, "images": ["A" * 7 * size] * 2}
        return [json.dumps(fields).encode()]

    asked = pb.Context(history=_person("are you a bot?"))
    found: dict[str, Callable[[], Call]] = {
        "typed markers, echoed": lambda: _call("Validate", _validate(typed_markers(), long("markers", 1) * 5)),
        "unanswered media": lambda: _call("Validate", _validate(media(), [f"Nice one {n}" for n in range(bubbles)])),
        "admissions when asked": lambda: _call("Validate", _validate(asked, long("admissions"))),
        "thousands of findings": lambda: _call("Validate", _validate(pb.Context(), long("every fault"))),
        "short bubbles of faults": lambda: _call(
            "Validate", _validate(asked, [filled("every fault", 200, n) for n in range(bubbles)])
        ),
        "an amend": lambda: _review(
            asked,
            *(pb.ReviewRequest(bubble={"text": text}) for text in long("new words")),
            pb.ReviewRequest(amend={"known_texts": [filled("amounts", size)]}),
        ),
        "a large inline persona": lambda: _call(
            "Validate", _validate(pb.Context(persona=large_persona(0, scale)), long("every fault", 2))
        ),
        "streamed in one piece": lambda: streamed("admissions", BUBBLE),
        "streamed and held": lambda: streamed("debris", 200),
        "JSON, many messages": lambda: Call("/v1/validate", as_json(_validate(media(), long("every fault", 20)))),
        "LiteLLM, with pictures": lambda: Call("/beta/litellm_basic_guardrail_api", chat()),
    }
    for shape in SHAPES:
        found[f"a bubble of {shape}"] = lambda shape=shape: _call(
            "CheckBubble", pb.CheckBubbleRequest(context=asked, bubble={"text": filled(shape, BUBBLE)})
        )
        found[f"Repair of {shape}"] = lambda shape=shape: _call("Repair", pb.RepairRequest(text=filled(shape, BUBBLE)))
    for shape in _REPLIES_TO:
        found[f"many tool calls of {shape}"] = lambda shape=shape: many_calls(shape)
        found[f"later turns after a result of {shape}"] = lambda shape=shape: later_turns(shape, 1)
        found[f"later turns after 60 results of {shape}"] = lambda shape=shape: later_turns(shape, 60)
    for place, shapes in {
        "the person's message": SHAPES,
        "a known text": ("admissions", "amounts", "links", "U+FDFA"),
        "the instructions": ("orders", "dots", "U+FDFA"),
        "the agent's message": ("new words", "admissions", "U+FDFA"),
        "a media description": ("new words", "U+FDFA"),
    }.items():
        for shape in shapes:
            found[f"{shape} as {place}"] = lambda shape=shape, place=place: one_text(shape, place)
    return found
