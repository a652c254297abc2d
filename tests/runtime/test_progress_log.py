"""Progress in a log that is not a terminal."""

from types import SimpleNamespace

import nbformat
import pytest

from hybridvec_nb import progress
from hybridvec_nb.workbook import runner


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(seconds=0)
    monkeypatch.delenv("HYBRIDVEC_PROGRESS", raising=False)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.seconds))
    return clock


@pytest.mark.parametrize(("duration", "expected_counts"), [(14, []), (40, [15, 30])])
def test_log_gets_one_plain_line_per_interval(clock, capsys, duration, expected_counts):
    for _ in progress.progress(range(duration), desc="Encoding", delay=0, mininterval=0):
        clock.seconds += 1
    log = capsys.readouterr().err
    assert "\r" not in log and "\x1b" not in log
    lines = [line.split() for line in log.splitlines()]
    expected = [("Encoding:", f"{count}/{duration}") for count in expected_counts]
    assert [(words[0], words[2]) for words in lines] == expected


def test_kernel_progress_reaches_log_and_not_notebook(clock, capsys):
    client = runner._Client(nbformat.v4.new_notebook())
    outputs = []
    for clock.seconds in (5, 20, 25):
        content = {"name": "stderr", "text": f"\rfuse: 00:{clock.seconds}"}
        client.output(outputs, {"content": content})
    assert (capsys.readouterr().err, outputs) == ("fuse: 00:20\n", [])
