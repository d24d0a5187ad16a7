"""The keys of settings.toml, with the factory defaults."""

import ipaddress
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from replycheck.core.model.codes import Code, Severity
from replycheck.core.model.errors import FieldError, shown

_HOST = re.compile(r"(?:\*?\.)?([\w-]{1,63}(?:\.[\w-]{1,63}){0,20})\.?")
_OUR_PARAMS = {"model", "messages", "response_format", "stream", "n"}


def host_names(key: str, names: Iterable[str]) -> tuple[str, ...]:
    """In lower case, without a leading `*.`. Each stands for itself and the names under it."""
    hosts = []
    for name in names:
        if not (match := _HOST.fullmatch(name.strip().lower())):
            raise FieldError(key, f"{shown(name)} is not a host name such as example.com")
        hosts.append(match[1])
    return tuple(hosts)


def _require_timeout(seconds: float) -> None:
    if not 0 < seconds <= 3600:
        raise FieldError("timeout_s", f"must be above 0 and at most 3600, got {seconds}")


@dataclass(frozen=True, slots=True)
class LinkSettings:
    timeout_s: float = 5.0
    app_domains: tuple[str, ...] = ()
    bare_domains: bool = False
    skip_hosts: tuple[str, ...] = ()
    allow_networks: tuple[str, ...] = ()
    on_timeout: Literal["refuse", "allow"] = "refuse"
    on_walled: Literal["allow", "refuse"] = "allow"
    on_failure: Literal["hold", "send"] = "hold"
    max_per_host: int = 128  # requests open at once

    def __post_init__(self) -> None:
        _require_timeout(self.timeout_s)
        if not 1 <= self.max_per_host <= 1000:
            raise FieldError("max_per_host", f"must be from 1 to 1,000, got {self.max_per_host}")
        for key in ("app_domains", "skip_hosts"):
            object.__setattr__(self, key, host_names(key, getattr(self, key)))
        for network in self.allow_networks:
            try:
                ipaddress.ip_network(network)
            except ValueError as error:
                raise FieldError("allow_networks", f"{error}; write a CIDR such as 10.2.0.0/16") from None


@dataclass(frozen=True, slots=True)
class LlmSettings:
    base_url: str = ""
    model: str = ""
    timeout_s: float = 20.0
    on_failure: Literal["hold", "send"] = "hold"
    retries: int = 2
    max_concurrency: int = 64
    context_characters: int = 24_000
    response_format: Literal["json_schema", "json_object", "none"] = "json_schema"
    cache_breakpoint: bool = False
    params: Mapping[str, object] = field(default_factory=dict, hash=False)  # added to each request as they are
    strategy: Literal["report", "questions"] = "report"
    logprobs: bool = True  # with "questions": ask for one token, and for its probabilities
    shadow_codes: tuple[Code, ...] = ()  # the judge's findings of these refuse nothing

    def __post_init__(self) -> None:
        _require_timeout(self.timeout_s)
        for key, least, most in (("retries", 0, 5), ("max_concurrency", 1, 1000), ("context_characters", 800, 10**6)):
            if not least <= getattr(self, key) <= most:
                raise FieldError(key, f"must be from {least} to {most:,}, got {getattr(self, key)}")
        for key in _OUR_PARAMS & self.params.keys():
            raise FieldError(("params", key), "is set by replycheck")
        if self.base_url:
            try:
                address = urlsplit(self.base_url)
                valid = address.scheme in ("http", "https") and address.hostname and address.port != 0
            except ValueError:
                valid = False
            if not valid:
                raise FieldError("base_url", "expected an address such as http://127.0.0.1:8080/v1")
            if address.username or address.password or address.query:
                raise FieldError("base_url", "must hold no credentials or query; keys go in the environment")

    @property
    def configured(self) -> bool:
        return bool(self.base_url and self.model)


@dataclass(frozen=True, slots=True)
class TraceSettings:
    include_text: bool = False


@dataclass(frozen=True, slots=True)
class BanwordSettings:
    forms: bool = True  # every plain term is read as if it had a `~`


@dataclass(frozen=True, slots=True)
class Settings:
    enable: bool = True
    use_llm_validation: bool = True
    max_validation_passes: int = 2
    max_bubble_refusals: int = 20
    when_asked_if_ai: Literal["answer", "handoff"] = "answer"
    codes: Mapping[Code, Severity] = field(default_factory=dict, hash=False)  # over each rule's own level
    links: LinkSettings = LinkSettings()
    llm: LlmSettings = LlmSettings()
    trace: TraceSettings = TraceSettings()
    thresholds: Mapping[Code, float] = field(default_factory=dict, hash=False)  # over each question's own
    known_texts: tuple[str, ...] = ()  # added to every context
    banwords: BanwordSettings = BanwordSettings()
    shadow: bool = False  # Every fault is reported, and no reply is refused or changed.

    def __post_init__(self) -> None:
        for code, threshold in self.thresholds.items():
            if not 0 < threshold <= 1:
                raise FieldError(("thresholds", code), f"must be above 0 and at most 1, got {threshold}")

    @property
    def uses_judge(self) -> bool:
        return self.enable and self.use_llm_validation and self.llm.configured
