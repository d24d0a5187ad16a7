from pathlib import Path

import pytest

from replycheck import Checker


def test_a_good_folder_is_summed_up(run, folder):
    summary = f"ok revision {Checker.load(folder).revision}\n  persona lea (fr)\n  banwords house: 1 line\n"
    assert run("config", "check", folder) == run("config", "check", "--config", folder) == (0, summary, "")


def test_problems_come_with_file_and_line(run, folder):
    (folder / "settings.toml").write_text("\nenabled = true")
    error = "error: settings.toml:2: enabled: unknown key; did you mean 'enable'?\n"
    assert run("config", "check", folder) == (2, "", error)


def test_a_warning_fails_only_when_strict(run, folder):
    (folder / "lea\x1b.toml").touch()
    status, _, err = run("config", "check", folder)
    assert status == 0
    assert err.startswith("warning: lea\\x1b.toml: ignored")
    assert run("config", "check", "--strict", folder)[0] == 1


def test_the_folder_must_be_named(run):
    assert run("config", "check")[0] == 2


def test_the_example_folder_has_no_warning(run):
    assert run("config", "check", "--strict", Path(__file__).parents[2] / "examples/config")[0] == 0


@pytest.mark.parametrize(
    "name", ["léa.persona.toml", "ольга.persona.toml", "my list.banwords.txt", "house.banwords.txt~", "a" * 251 + ".md"]
)
def test_a_name_that_a_config_map_cannot_hold_is_only_a_note(run, folder, name):
    (folder / name).write_text("promo\n" if "banwords" in name else "")
    (folder / ".old notes").mkdir()  # kubectl skips a folder
    status, _, err = run("config", "check", "--strict", folder)
    [note] = err.splitlines()
    assert status == 0 and note.startswith(f"note: {name}: a Kubernetes ConfigMap cannot hold this name")


@pytest.mark.parametrize(
    ("line", "kib", "saying"),
    [
        ("#" * 1023, 250, ""),
        ("#" * 1023, 257, "--server-side"),
        ("# short", 240, "--server-side"),  # JSON doubles each line break
        ("#" * 1023, 1023, "--server-side"),
        ("#" * 1023, 1025, "at most 1 MiB"),
    ],
    ids=lambda value: str(value)[:14],
)
def test_a_size_that_kubernetes_minds_is_only_a_note(run, folder, line, kib, saying):
    (folder / "house.banwords.txt").write_text("promo\n" + f"{line}\n" * (kib * 1024 // (len(line) + 1)))
    status, _, err = run("config", "check", "--strict", folder)
    assert status == 0 and saying in err and err.count("note: ") == len(err.splitlines()) == bool(saying)
