"""Tests with real clients of the gateway. Only `make test-gateway-clients` has them."""

import os

collect_ignore_glob = [] if os.environ.get("REPLYCHECK_TEST_CLIENTS_PYTHON") else ["test_*.py"]
