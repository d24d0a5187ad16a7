"""Variables that were set for other programs. Every request ends on loopback: a remote host is behind our proxy."""

import os
import ssl

import pytest
import trustme

from replycheck.cli import main
from tests.admin.support import Admin
from tests.llm.support import GOOD, KEY, OK, failure

OPENAI_IDS = {"openai-organization": "org-1", "openai-project": "proj-1"}
WARNING = "OPENAI_API_KEY will be sent to 127.0.0.1"


@pytest.fixture(autouse=True)
def no_proxy_of_the_machine(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def only_openais_key(monkeypatch):
    monkeypatch.delenv("REPLYCHECK_LLM_API_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)


@pytest.mark.parametrize("name", ["Authorization", "authorization", " AUTHORIZATION "])
async def test_custom_headers_never_replace_the_key(endpoint, monkeypatch, name):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"{name}: Bearer other\r\nX-Team: a:b\nContent-Length: 1\nnothing")
    server, ask = await endpoint(GOOD)
    await ask()
    headers = server.requests[0].headers
    assert (headers["authorization"], headers["x-team"]) == (f"Bearer {KEY}", "a:b")
    assert server.requests[0].json["model"] == "m"


async def test_with_no_key_a_custom_authorization_is_sent(endpoint, monkeypatch):
    monkeypatch.delenv("REPLYCHECK_LLM_API_KEY")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Basic YTpi")
    server, ask = await endpoint(GOOD)
    await ask()
    assert server.requests[0].headers["authorization"] == "Basic YTpi"


@pytest.mark.parametrize("line", ["X-Team: sécret", "X secret: a", ": secret"])
async def test_a_malformed_custom_header_is_named_but_not_shown(endpoint, monkeypatch, line):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", line)
    _, ask = await endpoint(GOOD)
    assert await failure(ask()) == "OPENAI_CUSTOM_HEADERS holds a character that no header can carry"


@pytest.mark.parametrize(
    "variables",
    [
        {"OPENAI_ORG_ID": "org-1", "OPENAI_PROJECT_ID": "proj-1"},
        {"OPENAI_CUSTOM_HEADERS": "OpenAI-Organization: org-1\nOpenAI-Project: proj-1"},
    ],
)
async def test_the_organisation_and_project_go_only_to_openai(endpoint, monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    server, ask = await endpoint(GOOD)
    await ask()
    assert not OPENAI_IDS.keys() & server.requests[0].headers.keys()

    from replycheck.llm.credentials import Credentials

    headers = Credentials().headers  # nothing is sent
    for host in ("api.openai.com", "API.OpenAI.com.:443", "eu.api.openai.com"):
        assert OPENAI_IDS.items() <= headers(f"https://{host}/v1").items()
    for host in ("api.openai.com.example", "notapi.openai.com", "a.openai.azure.com", "a.example/api.openai.com"):
        assert not OPENAI_IDS.keys() & headers(f"https://{host}/v1").keys()


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "all_proxy"])
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "LocalHost", "127.1"])
async def test_only_a_remote_endpoint_goes_through_the_proxy(endpoint, http, monkeypatch, variable, host):
    proxy = await http(GOOD)
    monkeypatch.setenv(variable, proxy.url)
    server, ask = await endpoint(GOOD)
    await ask(base_url=f"http://{host}:{server.port}/v1/")
    assert ([each.path for each in server.requests], proxy.requests) == (["/v1/chat/completions"], [])
    await ask(base_url="http://judge.invalid/v1")
    assert [each.path for each in proxy.requests] == ["http://judge.invalid/v1/chat/completions"]


def test_what_counts_as_loopback():
    from replycheck.llm.endpoint import is_loopback

    assert all(map(is_loopback, ["::1", "::ffff:127.0.0.1", "127.8.9.1", "0.0.0.0", "localhost.", "llm.localhost"]))
    assert not any(
        map(is_loopback, ["localhost.example", "127.0.0.1.example", "192.0.2.1", "2001:db8::1", "é.example"])
    )


async def test_a_proxy_that_cannot_be_used_stops_only_remote_calls(endpoint, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "gopher://user:secret@127.0.0.1")
    _, ask = await endpoint(GOOD)
    assert (await ask())[0] == OK
    assert await failure(ask(base_url="http://judge.invalid")) == "the proxy cannot be used; check the proxy variables"


async def test_certificates_are_checked_against_the_named_store(endpoint, http, monkeypatch, tmp_path):
    ours, servers = trustme.CA(), []
    ours.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    for authority in (ours, trustme.CA()):
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(tls)
        servers.append(await http(GOOD, tls=tls))
    _, ask = await endpoint(GOOD, retries=0)
    assert (await ask(base_url=servers[0].url))[0] == OK
    assert "cannot reach" in await failure(ask(base_url=servers[1].url))


async def test_the_fallback_key_is_warned_of_at_start_on_reload_and_in_status(serve, http, only_openais_key, caplog):
    server = await http(GOOD)
    sidecar, _ = await serve(f'[llm]\nbase_url = "{server.url}"\nmodel = "m"')
    admin = Admin(sidecar)
    (warning,) = (await admin.status()).warnings
    assert WARNING in warning and caplog.text.count(WARNING) == 1
    await admin.update_settings({"max_validation_passes": 3})
    assert caplog.text.count(WARNING) == 2 and KEY not in caplog.text


def test_config_check_warns_only_of_a_key_that_would_go_astray(config, only_openais_key, monkeypatch, capsys):
    def check(base_url, model="m"):
        (config / "settings.toml").write_text(f'[llm]\nbase_url = "{base_url}"\nmodel = "{model}"')
        assert main(["config", "check", str(config)]) == 0
        return "OPENAI_API_KEY" in capsys.readouterr().err

    assert check("http://127.0.0.1:1/v1")
    assert not check("https://api.openai.com/v1") and not check("", "")
    monkeypatch.setenv("REPLYCHECK_LLM_API_KEY", "none")
    assert not check("http://127.0.0.1:1/v1")
