NAMES = "abcde"
RUBRIC = {"criteria": {name: f"Is it {name}?" for name in NAMES}}


def marks(*scores, names=NAMES):
    """The critic's answer."""
    return {name: {"remark": f"mend {name}", "score": score} for name, score in zip(names, scores, strict=True)}


PERFECT, MIDDLING = marks(5, 5, 5, 5, 5), marks(4, 5, 5, 4, 4)
