from tests.llm.support import quick_retries_and_a_made_up_key  # noqa: F401
from tests.repair.support import scripted  # noqa: F401
