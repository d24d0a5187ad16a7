"""Tests against other people's programs. Each make target names its program; without it they are not collected."""

import os

_NEEDS = {"test_litellm_proxy.py": "REPLYCHECK_TEST_LITELLM", "test_typescript.py": "REPLYCHECK_TEST_NODE"}
collect_ignore = [name for name, variable in _NEEDS.items() if not os.environ.get(variable)]
