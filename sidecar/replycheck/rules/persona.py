"""PERSONA: the reply contradicts who the agent is said to be."""

from replycheck.languages.messages import translated
from replycheck.model.codes import Code, Severity
from replycheck.rules.base import Rule
from replycheck.rules.judged import Question

_NURSE = "I am a nurse. I have two cats. I hate running."
QUESTION = Question(
    "You check a chat message against facts about its writer. Does the message contradict one of the facts? "
    "Something that the facts do not mention is no contradiction.",
    "Does it contradict a fact?",
    ("Facts", "Message"),
    [
        (_NURSE, "just back from my daily run, i love it so much", True),
        (_NURSE, "not much, my brother is visiting. i hardly ever cook", False),
        ("Marc, 52 ans, boulanger à Lille, veuf.", "moi j'aime bien le jazz et je joue aux cartes le soir", False),
        ("Marc, 52 ans, boulanger à Lille, veuf.", "je suis encore au lycée, j'ai 16 ans", True),
        ("Оля, вегетарианка, живёт одна.", "Мы с мужем жарим стейки", True),
        ("Оля, вегетарианка, живёт одна.", "Я вчера ходила в кино", False),
    ],
    lambda passage: [passage.conversation.profile.persona.description],
)

RULE = Rule(
    Code.PERSONA,
    "Contradicts the persona: gender, age, body, way of life.",
    level=Severity.ERROR,
    criterion=(
        "The reply contradicts a fact in the persona's description: gender (grammatical agreement "
        "included), age, body, family, job or way of life. A detail that the description does not "
        "mention is fine, and so is telling a person who asks that this is an AI."
    ),
    advice=translated(
        "persona.advice", '"{quote}" contradicts your persona: make it agree with the description, or remove it'
    ),
    may_apply=lambda passage: bool(passage.conversation.profile.persona.description.strip()),
    question=QUESTION,
)
