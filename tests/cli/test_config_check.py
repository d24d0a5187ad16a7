from pathlib import Path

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
