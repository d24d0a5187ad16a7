import asyncio
import base64
import logging
from urllib.parse import unquote

import pytest

from native_bench.upstream import Raw
from replycheck.core.model import limits
from replycheck.core.model.errors import InvalidInputError
from replycheck.server.access import Access
from replycheck.server.http.gateway.options import UpstreamOptions
from replycheck.server.lifecycle import Options, Sidecar

TOKEN, KEY = "the-sidecars-own-token", "the-operators-upstream-key"


async def test_only_listed_headers_go_upstream(gateway):
    gate = await gateway("Hello.")
    passed = {"authorization": "Bearer theirs", "openai-project": "p"}
    await gate.ask(passed | {"cookie": "a=b", "x-forwarded-host": "other", "idempotency-key": "1", "host": "localhost"})
    headers = gate.upstream.requests[0].headers
    assert headers.items() >= passed.items()
    assert headers.keys() - passed.keys() == {"host", "user-agent", "accept-encoding", "content-type", "content-length"}
    assert headers["host"] in gate.upstream.url


async def test_the_sidecars_token_never_goes_upstream(gateway):
    gate = await gateway("Hello.", access=Access(TOKEN))
    password = "Basic " + base64.b64encode(f"me:{TOKEN}".encode()).decode()
    for headers, expected in [
        ({"authorization": "Bearer theirs", "x-replycheck-token": TOKEN}, "Bearer theirs"),
        ({"authorization": "Bearer theirs", "x-api-key": TOKEN}, "Bearer theirs"),
        ({"authorization": f"bearer  {TOKEN}", "api-key": TOKEN}, None),
        ({"authorization": password}, None),
    ]:
        assert (await gate.ask(headers)).text == "Hello."
        assert gate.upstream.requests[-1].headers.get("authorization") == expected
        assert TOKEN not in str(gate.upstream.requests[-1].headers)


async def test_the_operators_key_needs_the_token_and_is_never_shown(gateway, caplog):
    caplog.set_level(logging.DEBUG)
    gate = await gateway(Raw(401, {"error": {"message": f"Wrong key {KEY}."}}), key=KEY, access=Access(TOKEN))
    refused = await gate.ask({"authorization": "Bearer theirs"})
    assert (refused.response.status_code, refused.error["type"]) == (401, "authentication_error")
    assert (await gate.http.get("/v1/models")).status_code == 401
    assert not gate.upstream.requests
    reply = await gate.ask({"authorization": f"Bearer {TOKEN}", "openai-project": "theirs"})
    (request,) = gate.upstream.requests
    assert (request.headers["authorization"], "openai-project" in request.headers) == (f"Bearer {KEY}", False)
    assert reply.error == {"message": "Wrong key ***."}
    assert KEY not in caplog.text + repr(gate.sidecar.options)


async def test_a_key_in_the_upstreams_query_is_never_shown(gateway, stream, caplog, tmp_path):
    def quoting(request):
        return Raw(404, {"error": {"message": f"No {request.path}, that is {unquote(request.path)}"}})

    caplog.set_level("DEBUG")
    query, log = "?api-version=2025-04-01-preview&code=Zx9Qw8Er7Ty6Ui5Op4As%2F3D==", tmp_path / "decisions.jsonl"
    gate = await gateway(quoting, query=query, settings="[trace]\ninclude_text = true\n", decision_log=str(log))
    message = (await gate.ask(stream=stream)).error["message"]
    assert message.count("?api-version=2025-04-01-preview&code=***") == 2
    await asyncio.to_thread(gate.sidecar.engine.recorder.log.close)
    assert "Zx9Qw8" not in message + caplog.text + log.read_text()


async def test_the_guards_are_those_of_the_json_api(gateway):
    gate = await gateway("Hello.", http_hosts=["replycheck"])
    assert (await gate.ask({"host": "replycheck:50080", "sec-fetch-mode": "cors"})).text == "Hello."
    assert "--http-host" in (await gate.ask({"host": "other:50080"})).error["message"]
    assert (await gate.ask({"origin": "https://other.test"})).error["type"] == "permission_error"
    assert (await gate.http.post("/v1/validate", json={"bubbles": [{"text": "Hello."}]})).is_success
    assert "status" in (await gate.http.post("/v1/validate", headers={"host": "other"})).json()


async def test_a_bad_request_names_its_cause(gateway, monkeypatch):
    monkeypatch.setattr(limits, "GATEWAY_REQUEST_BYTES", 5_000)
    gate = await gateway("Hello.")
    for fields, cause in [
        ({"messages": None}, "messages"),
        ({"messages": []}, "messages"),
        ({"messages": ["Hello"]}, "messages[0]"),
        ({"messages": [{"role": "robot", "content": "Hello"}]}, "unknown role"),
        ({"messages": [{"role": ["user"], "content": "Hello"}]}, "messages[0]"),
        ({"messages": [{"role": "user", "content": 7}]}, "messages[0]"),
        ({"stream": "yes"}, "stream"),
        ({"n": 0}, "n: expected 1 to"),
        ({"n": True}, "n: expected a whole number"),
        ({"tools": {}}, "tools"),
        ({"response_format": {"type": "json_object"}}, "structured output"),
        ({"response_format": {"type": "json_schema", "json_schema": {}}}, "structured output"),
        ({"guided_json": {"type": "object"}}, "structured output"),
        ({"modalities": ["text", "audio"]}, "audio"),
        ({"user": "x" * 5_000}, "bytes in the request"),
    ]:
        reply = await gate.ask(**fields)
        assert (reply.response.status_code, reply.error["type"]) == (400, "invalid_request_error"), fields
        assert cause in reply.error["message"]
    response = await gate.http.post("/v1/chat/completions", content=b"{", headers={"content-type": "application/json"})
    assert "not JSON" in response.json()["error"]["message"]
    reply = await gate.ask(path="/personas/norah/v1/chat/completions")
    assert (reply.response.status_code, "nora" in reply.error["message"]) == (404, True)
    assert not gate.upstream.requests
    assert (await gate.ask(response_format={"type": "text"}, n=None)).text == "Hello."


async def test_no_field_of_a_request_lowers_a_level(gateway):
    gate = await gateway("We have a promo.")
    reply = await gate.ask(enable=False, persona={"banword_sets": []}, replycheck={"enable": False})
    assert reply.response.headers["x-replycheck-how"] == "fallback"


async def test_models_and_embeddings_pass(gateway):
    gate = await gateway(Raw(200, {"data": [1]}))
    for method, route in [("GET", "models"), ("GET", "models/acme/small:7b"), ("POST", "embeddings")]:
        body = {"input": "x"} if method == "POST" else None
        response = await gate.http.request(method, f"/personas/nora/v1/{route}?other=1", json=body)
        request = gate.upstream.requests[-1]
        assert (response.json(), request.method, request.path) == ({"data": [1]}, method, f"/v1/{route}")
    assert request.json == {"input": "x"}


async def test_other_routes_are_refused_with_the_reason(gateway):
    gate = await gateway("Hello.")
    posts = [("POST", each) for each in ("responses", "completions", "audio/speech", "models", "chat/completions/1")]
    gets = [("GET", each) for each in ("chat/completions", "models/%2e%2e/files", "models/a%3Fb", "models/%252e%252e")]
    for method, route in (*posts, *gets, ("DELETE", "models/a")):
        response = await gate.http.request(method, f"/personas/nora/v1/{route}")
        assert (response.status_code, response.json()["error"]["code"]) == (404, "unsupported"), route
    assert not gate.upstream.requests


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["model.test/v1"], "base URL"),
        ([""], "base URL"),
        (["http://model.test:99999/v1"], "base URL"),
        (["https://me:secret@model.test/v1"], "no user name or password"),
        (["https://model.test/v1/chat/completions"], "without /chat/completions"),
        (["https://model.test/v1", "secret\nkey"], "no header can carry"),
        (["https://model.test/v1", "", float("nan")], "--upstream-timeout"),
    ],
)
def test_bad_options_name_their_cause(arguments, cause):
    with pytest.raises(InvalidInputError, match=cause) as raised:
        UpstreamOptions(*arguments)
    assert "secret" not in str(raised.value)


def test_the_gateway_needs_http():
    with pytest.raises(InvalidInputError, match="--upstream needs --http"):
        Sidecar(Options(listen=["127.0.0.1:0"], upstream=UpstreamOptions("https://model.test/v1")))
