import pytest

from replycheck import Checker, ConfigError


@pytest.fixture
def load(tmp_path):
    """Writes files, given as text or bytes, and loads their folder."""

    def load(files):
        for name, data in files.items():
            (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return Checker.load(tmp_path)

    return load


@pytest.fixture
def problems(load):
    def problems(files):
        with pytest.raises(ConfigError) as caught:
            load(files)
        return caught.value.problems

    return problems
