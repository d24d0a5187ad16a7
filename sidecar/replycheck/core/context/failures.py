"""Whether a tool's result says that the call failed. Only the start of a result is read."""

import re
from collections.abc import Iterator
from functools import lru_cache

from replycheck.core.languages.tools import Action, ToolKind, action_of, tool_of
from replycheck.core.text.lazy_regex import LazyRegex

_HEAD = 256  # So many characters are read.
_MAX_REFUSAL = 200  # A longer object is a record, unless it has a word of failure.
_MIN_FIELDS_OF_A_RECORD = 2

_FAILING_TEXT = LazyRegex(
    r"""[\s"'\[(<*#❌⚠️]{0,8}+ (?:
      (?:(?:tool|api|http|server|internal|internal\ server|fatal|unexpected|validation|network|connection|mcp)[ _])?
      (?:error|erreur|ошибка|exception|failure|failed|fail|[ée]chec|сбой|fehler)
      (?: \s*+(?:[:!>\])(,—–=]|-\s|\.(?:\s|\Z)|\Z)
        | \ (?:code:?\ )?-?\d{3,5}\b(?!\ (?:means|signifie|означает))
        | \ (?:to|while|when|during|executing|calling|invoking|running|occurred|in\ tool|from|with
              |lors|pendant|de|du|d['’]
              |interne|serveur|при|сервера|выполнения|отправки|оплаты|соединения|подключения|доступа|авторизации)\b
        | \ \w+ing\b[^:.\n]{0,40}: )
    | (?:connect\ )?(?-i:E(?:CONN[A-Z]+|TIMEDOUT|NOTFOUND))\b
    | traceback\ \(most | (?-i:(?:\w++\.)*+[A-Z]\w*(?:Error|Exception|Timeout))\s*+(?:[:(]|\Z)
    | (?:http(?:/[\d.]+)?|status(?:[ _]code)?)[ :=]{1,3}[45]\d\d\b
    | [45]\d\d[ :-]{1,3}(?:bad\ |unauthori|forbidden|not\ (?:found|allowed)|conflict|unprocessable|too\ many|internal
        |service\ (?:temporarily\ )?unav|gateway|(?:client|server)\ error|request\ time|payment\ req|method\ not)
    | (?:sorry,\ )?(?:an?\ (?:\w+\ )?error\ (?:has\ )?occurred|there\ was\ an\ error|something\ went\ wrong
        |could\ not|couldn['’]t|unable\ to)\b
    | (?:\w++\ ){1,3}(?:failed|timed\ out|a\ échoué)(?:\s*+[:.!(]|\Z|\ with\b|\ after\b)
    | (?:timeout|timed\ out|unauthori[sz]ed|forbidden|(?:permission|access)\ denied|service\ unavailable|bad\ gateway
        |connection\ refused|rate\ limit\ exceeded)(?:\s*+[:.!(]|\Z|\ after\b)
    | une\ erreur\ (?:est|s['’]est)|impossible\ d[e'’]|не\ удалось|произошла\ ошибка )""",
    re.IGNORECASE | re.VERBOSE,
)
_REFUSAL = LazyRegex(  # From a lookup, these are an answer. A participle may tell of what was done instead.
    r"""(?! [\s\S]*? (?<!be\ )(?<!not\ )(?<!already\ )(?<!déjà\ ) \b(?!désol|allowed)\w{2,}(?:ed|ée?|[еёа]н[аоы]?)\b )
    ["\s]*+ (?: sorry | unfortunately | cannot | can['’]t | invalid | insufficient | désolée? | malheureusement
        | к\ сожалению | невозможно | no\ (?:\w+\ ){1,2}(?:available|left)
        | (?:\w+\ ){1,4}(?:not\ (?:found|available|allowed)|unavailable|already\ taken|indisponible|занято) )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_FAILING_ENVELOPE = re.compile(  # These are the errors of FastAPI and of FHIR.
    r'{"(?:detail": ?\[{"(?:loc|type)"|resourceType": ?"OperationOutcome".*"severity": ?"(?:error|fatal)")'
).match
_FAILING_VALUE = re.compile(
    r""":(?: (?:(?<=ok["']:)|(?<=(?:ess|ded|ful|ces|cès|пех)["']:)) \s*+[Ff]alse
          | (?<=(?:tus|ode)["']:) \s*+["']?[45]\d\d\b
          | \s*+["'](?i:fail|err|declin|reject|denied|timeout|ko\b|[ée]ch[eo]|traceback) )""",
    re.VERBOSE,
).search
_OTHER_ERROR_KEYS = ('err"', "err'", "errm", "errc", "err_", "rreur", "xception", "шибк")
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|\{\s*+\}|\[\s*+\]|[{}\[\]:]|[^\s{}\[\]:,"']++""")
_NOTHING = frozenset(("null", "none", "false", "0", "", "{}", "[]", "ok", "no", "success"))
_ERRORS = frozenset(
    "error errors err exception iserror errormessage errormsg errorcode errcode errortype erreur erreurs ошибка".split()
)
_OUTCOMES = frozenset("ok success succeeded successful issuccess succes succès успех".split())
_STATUSES = frozenset("status state result outcome statut статус type".split())
_HTTP_STATUSES = frozenset("status statuscode httpstatus httpcode code".split())
_FAILING = re.compile(
    "(?:error|fail(?:ed|ure)?)(?:_.*)?|declined|rejected|denied|timeout|ko|erreur|[ée]chec|échoué|ошибка"
)
_REFUSED = re.compile("conflict|unavailable|not_(?:found|allowed|eligible)|forbidden|refused|in(?:valid|sufficient).*")
_HTTP_ERROR = re.compile(r"[45]\d\d")
_WRAPPERS = frozenset("result response output content text body data detail message".split())
_REASONS = frozenset("reason reasoncode declinecode raison details msg title hint retryable".split())
_ENVELOPE = _ERRORS | _OUTCOMES | _STATUSES | _HTTP_STATUSES | _WRAPPERS | _REASONS


def has_failed(result: str, name: str = "") -> bool:
    """Whether the result of the named tool plainly says that the call failed."""
    return _opens_a_failure(result[:_HEAD], name)


@lru_cache(maxsize=4096)
def _opens_a_failure(head: str, name: str) -> bool:
    head, kind = head.lstrip(), tool_of(name).kind
    if head.startswith("{"):
        may_fail = (kind is not ToolKind.LOOKUP and len(head) < _MAX_REFUSAL) or _may_fail(head)
        return bool(_FAILING_ENVELOPE(head)) or (may_fail and _is_failing_object(head, name))
    if head.startswith("[") and (item := head[1:].lstrip()).startswith("{"):  # A list holds records, as a rule.
        return _may_fail(item) and _is_failing_object(item, name, is_listed=True)
    return bool(_FAILING_TEXT.re.match(head) or (kind is ToolKind.WRITE and _REFUSAL.re.match(head)))


def _may_fail(text: str) -> bool:
    """A quick test that most objects do not pass."""
    return "rror" in text or any(map(text.__contains__, _OTHER_ERROR_KEYS)) or bool(_FAILING_VALUE(text))


def _is_failing_object(text: str, name: str, is_listed: bool = False) -> bool:
    fields = {key: (value, start) for key, value, start in _fields(text)}
    values = {key: value.lower() for key, (value, _) in fields.items()}
    outcomes = {values[key] for key in _OUTCOMES & values.keys()}
    if "true" in outcomes or ("0" in (values.get("errorcode"), values.get("errcode")) and "false" not in outcomes):
        return False
    others = len(values.keys() - _ENVELOPE)
    kind, actions = (ToolKind.LOOKUP, frozenset[Action]()) if is_listed else tool_of(name)
    # A lookup may well return a payment that failed. Its status is that of the record, and so is its error.
    is_record = others > 0 and kind is not ToolKind.WRITE
    if kind is ToolKind.LOOKUP and others >= _MIN_FIELDS_OF_A_RECORD and (is_listed or "status" in values):
        return False
    if "false" in outcomes or any(values[key] not in _NOTHING for key in _ERRORS & values.keys()):
        return True
    statuses = {values[key] for key in _STATUSES & values.keys()}
    if "error" in statuses and kind is not ToolKind.LOOKUP:
        return True
    if is_record:
        return False
    codes = (values[key] for key in _HTTP_STATUSES & values.keys() if key != "code" or not others)
    if any(map(_FAILING.fullmatch, statuses)) or any(map(_HTTP_ERROR.fullmatch, codes)):
        return True
    if kind is not ToolKind.LOOKUP and ("0" in outcomes or any(map(_REFUSED.fullmatch, statuses))):
        return True
    if kind is ToolKind.WRITE and "status" not in values:
        # It may deny its own action, as in `{"cancelled": false}`. A change may well set a field to false.
        denied = [key for key, value in values.items() if value == "false" and key.endswith(("ed", "sent"))]
        if "false" in statuses or (Action.CHANGE not in actions and not actions.isdisjoint(map(action_of, denied))):
            return True
    elif kind is ToolKind.WRITE:
        name = ""  # Beside a status that did not fail, only a plain error counts.
    return not others and any(
        _opens_a_failure(text[start:] if value in "{[" else value.replace('\\"', '"'), name)
        for key, (value, start) in fields.items()
        if key in _WRAPPERS and value and (key != "data" or value == "{")
    )


def _fields(text: str) -> Iterator[tuple[str, str, int]]:
    """Each key of an object in JSON or a Python repr, with the first token of its value and where that starts."""
    depth, key, previous = 0, "", ""
    for match in _TOKEN.finditer(text):
        token = match[0]
        if depth == 1 and previous == ":":
            yield key.lower().replace("_", ""), token.strip("\"'"), match.start()
        elif token == ":":
            key = previous.strip("\"'")
        depth += (token in ("{", "[")) - (token in ("}", "]"))
        if not depth:
            return
        previous = token
