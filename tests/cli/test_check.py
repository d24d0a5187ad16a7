import pytest


def test_a_clean_text_exits_with_0(check):
    assert check("bonjour") == (0, "clean\n", "")


@pytest.mark.parametrize(("before", "columns"), [("une ", 4), ("😊 ", 3), ("e\u0301 ", 2), ("a\n", 3)])
def test_the_fault_is_underlined(check, before, columns):
    status, out, _ = check(f"{before}promo ici")
    assert (status, out.split()[:2]) == (1, ["BANWORD", "(error)"])
    assert out.splitlines()[2] == " " * (4 + columns) + "^^^^^"


def test_a_shadow_finding_is_shown_but_does_not_refuse(check, folder):
    (folder / "settings.toml").write_text('codes.BANWORD = "shadow"')
    status, out, _ = check("promo")
    assert (status, out.split()[:2]) == (0, ["BANWORD", "(shadow)"])


def test_a_disabled_checker_says_so(check, folder):
    (folder / "settings.toml").write_text("enable = false")
    assert check("promo")[:2] == (0, "not checked: enable = false\n")


def test_the_persona_and_known_texts_apply(check):
    assert "QUOTA_EMOJI" in check("--persona", "lea", "salut 😊")[1]
    link = "https://example.com/a"
    assert (check(link)[0], check("--known", link, link)[0]) == (1, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--persona", "leo", "salut"], "no persona 'leo'"), (["caf\udce9"], "UTF-8"), (["a" * 20_001], "at most")],
)
def test_an_error_exits_with_2(check, arguments, message):
    status, out, err = check(*arguments)
    assert (status, out) == (2, "")
    assert message in err


@pytest.mark.parametrize("from_stdin", [False, True])
def test_terminal_escapes_stay_text(check, from_stdin):
    text = "\x1b[2J \x9b \u202e promo \x07"
    status, out, _ = check("-", stdin=text.encode()) if from_stdin else check(text)
    assert status == 1
    assert r"\x1b[2J \x9b \u202e promo \x07" in out
    assert not set(out) & set("\x1b\x9b\u202e\x07")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_standard_input_reads_like_an_argument(check, encoding):
    status, out, err = check("-", stdin="déjà une promo\r\n".encode(encoding))
    assert (status, out) == check("déjà une promo")[:2]
    assert ("Windows-1252" in err) == (encoding == "cp1252")
