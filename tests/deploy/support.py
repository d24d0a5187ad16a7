import re
import subprocess
from contextlib import contextmanager
from time import monotonic, sleep

import pytest

_START_SECONDS = 180


def run(*command, stdin="", fails=False):
    """Gives the output of a command, or its error if it is meant to fail."""
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=1800)
    if bool(done.returncode) != fails:
        output = (done.stdout + done.stderr)[-4000:]
        pytest.fail(f"{' '.join(map(str, command))} exited with {done.returncode}:\n{output}", pytrace=False)
    return done.stderr if fails else done.stdout


class Process:
    def __init__(self, popen, log):
        self.popen, self.log = popen, log

    def wait_until(self, condition):
        deadline = monotonic() + _START_SECONDS
        while not (result := condition()):
            if self.popen.poll() is not None or monotonic() > deadline:
                pytest.fail(f"{self.popen.args[0]} did not start:\n{self.log.read_text()[-4000:]}", pytrace=False)
            sleep(0.1)
        return result

    def announced(self, what):
        """The address that the sidecar logs for a listener."""
        return self.wait_until(lambda: re.search(rf"{what} on (\S+)\n", self.log.read_text()))[1]

    def stop(self):
        self.popen.terminate()
        try:
            return self.popen.wait(60)
        finally:
            self.popen.kill()


@contextmanager
def started(*command, log):
    with log.open("wb") as output:
        process = Process(subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output), log)
    try:
        yield process
    finally:
        process.stop()
