"""`replycheck banwords explain`."""

import pytest


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            "- « ~gratuit » // pub",
            'bans "gratuit" as whole words, whatever the accents\n4 forms:\n  gratuit\n  =gratuite\n',
        ),
        ("!promo*", 'allows "promo" at the start of a word, only with these accents\nnot inflected\n'),
        ("~zorblax", "in no dictionary, so with the regular endings if any fit: zorblax\n"),
        (r"re:\bfree\b", "bans the matches of the pattern \\bfree\\b\n"),
        ("# promo", "bans nothing"),
        ("a\x1b[2Jb", "a\\x1b[2Jb"),
    ],
)
def test_how_a_line_is_read(run, line, expected):
    status, out, _ = run("banwords", "explain", "--", line)
    assert (status, expected in out) == (0, True), out


def test_it_follows_the_folder_s_setting(run, tmp_path):
    (tmp_path / "settings.toml").write_text("[banwords]\nforms = true")
    assert "  gratuits\n" in run("banwords", "explain", "gratuit", "--config", tmp_path)[1]


def test_a_doubtful_line_is_warned_of_and_a_broken_one_refused(run):
    assert "comma list" in run("banwords", "explain", "promo, soldes")[2]
    assert run("banwords", "explain", "re:(")[0] == 2
