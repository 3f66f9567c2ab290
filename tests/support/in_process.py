"""The command line, run in the tests' own process with streams like a new one's."""

import io
import os
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import ExitStack, chdir
from unittest import mock

from albumtool.cli.app import app


def run_here(words, env, cwd=".", input=b""):
    time.sleep(0.025)  # as starting would: the cache remembers no file that was written just now
    with ExitStack() as stack:
        out, err = _caught(stack, "stdout", 1), _caught(stack, "stderr", 2)
        stack.enter_context(mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(input))))
        stack.enter_context(mock.patch.dict(os.environ, env))
        stack.enter_context(chdir(cwd))
        raised = stack.enter_context(warnings.catch_warnings(record=True))
        for unseen in (DeprecationWarning, ResourceWarning):  # as in a new process
            warnings.simplefilter("ignore", unseen)
        try:
            app(words, prog_name="albumtool")
        except SystemExit as end:
            status = end.code or 0
        for warning in raised:
            print(warning, file=sys.stderr)
        return subprocess.CompletedProcess(words, status, out(), err())


def _caught(stack, name, number):
    """Also what a C library writes to the stream. Returns a function that reads it all."""
    file = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    stack.callback(os.close, before := os.dup(number))
    stack.callback(os.dup2, before, number)
    os.dup2(file.fileno(), number)
    stream = open(number, "w", encoding="utf-8", errors="backslashreplace", closefd=False)  # noqa: SIM115
    stack.enter_context(mock.patch.object(sys, name, stack.enter_context(stream)))

    def read():
        stream.flush()
        file.seek(0)
        return file.read()

    return read
