"""The fuzz targets on their seeds, without atheris, so that they keep up with the code."""

from importlib import import_module

import pytest

from tests.fuzz.run import LONGEST_INPUT, TARGETS
from tests.rules.support import make_turn, ungated


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_passes_on_its_seeds_and_words(name):
    target = import_module(f"tests.fuzz.{name}")
    assert 0 < max(map(len, target.SEEDS)) <= LONGEST_INPUT
    for data in (b"", *target.SEEDS, *target.WORDS):
        target.check(data)


def test_the_gate_loses_no_admission_with_a_misspelled_ending():
    turn, text = make_turn(), "Как языковдя модель, я дам ответ"
    assert turn.check(text) == ungated(turn, text)
