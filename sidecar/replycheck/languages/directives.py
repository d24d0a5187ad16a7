"""The words that make a stretch of instructions an order to the writer, not something to be said."""

import re
from collections.abc import Iterator

from replycheck.languages.phrases import CLAUSE_START, Phrases, matches, one_of
from replycheck.text import Reading, Scan

_ANYWHERE = Phrases(
    "i want you to, i would like you to, i need you to, act as, acting as, role-play as, pretend to be, the user",
    "you must never, you should never, you will never, you must always, you should always, you will act",
    "your task, your role, your job is, your goal, your objective, your mission, your name is, your responses",
    "your replies, your answers, your persona, in character, these instructions, this prompt, system prompt",
    "you will reply, you will respond, you will answer, you will provide, you are an, you are not allowed",
    "under no circumstances, the customer asks, the client asks",
    "ton rôle, votre rôle, ta mission, votre mission, ton objectif, ton but, ta tâche, votre tâche, l'utilisateur",
    "tu t'appelles, tu incarnes, tu joues le rôle, tu ne dois, tu dois toujours, tes réponses, ces instructions",
    "ces consignes, je veux que tu, agis comme, en aucun cas, le client demande",
    "твоя задача, ваша задача, твоя роль, твоя цель, тебя зовут, ты должен, ты должна, ты не должен, пользователь",
    "ты не должна, пользователю, пользователя, твои ответы, эти инструкции, ни в коем случае, веди себя как",
    "ни при каких, клиент спрашивает, я хочу чтобы ты",
)
# Orders only at the head of a clause: "we never close" is a fact.
_LEADING = Phrases(
    "you are, you're, you must, you should, you shall, never, always, do not, don't, avoid, refuse, pretend",
    "imagine, reply, respond, answer, only reply, only respond, only answer, speak, behave, keep your, ensure",
    "make sure, generate, write, provide, explain, describe, mention, act, stay, redirect, escalate",
    "tu es, vous êtes, tu dois, vous devez, jamais, toujours, évite, évitez, refuse, refusez, réponds, répondez",
    "parle, parlez, écris, rédige, utilise, reste, sois, soyez, tutoie, vouvoie, garde, il est interdit",
    "ты, никогда, всегда, нельзя, запрещено, избегай, избегайте, отвечай, отвечайте, говори, пиши, используй",
    "будь, общайся, старайся, представь, обращайся",
)
_LEAD_IN = Phrases("and, but, so, then, please, also, et, mais, puis, surtout, и, но, а")
_POLITE = Phrases("hesitate, forget, worry, miss, welcome, les bienvenus, le bienvenu, la bienvenue")
_DIRECTIVE = one_of(
    f"{_ANYWHERE}",
    f"(?:{CLAUSE_START}|{_LEAD_IN})(?:{_LEADING})(?!{_POLITE})",
    # The negative imperative: "ne dis pas", "ne lui donne jamais", «не говори».
    rf"{CLAUSE_START}(?:ne |n ' )(?!hesite|oublie)(?:\w+ |' ){{1,3}}?(?:pas|jamais|rien|aucune?|que) ",
    rf"(?:{CLAUSE_START}|{_LEAD_IN})не (?!забуд|стесня|волнуй|пережива)\w+(?:[аеяу]й|и|йте|ите|ься|йся) ",
)
# What a prompt puts in quotes is an example of what to say.
_QUOTED = re.compile(r'"[^"\n]{1,300}"|«[^«»]{1,300}»|“[^“”]{1,300}”')


def directives(scan: Scan) -> Iterator[tuple[int, int]]:
    """Their spans, in order."""
    reading = Reading(scan)
    quotes = [quote.span() for quote in _QUOTED.finditer(scan.text) if len(quote[0]) < 0.9 * len(scan.text)]
    quotes.reverse()
    for match in matches(_DIRECTIVE, reading.text):
        start, end = reading.span(*match.span())
        while quotes and quotes[-1][1] <= start:
            quotes.pop()
        if not quotes or start < quotes[-1][0]:
            yield start, end
