import asyncio
import random
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest

from hybridvec_nb.workbook import runner
from hybridvec_nb.workbook.folder import owned
from hybridvec_nb.workbook.order import in_order, waits
from hybridvec_nb.workbook.results import NOTEBOOKS


def waits_of(**code):
    cells = {number: code.get(f"n{number}", "run.finish()") for number in NOTEBOOKS}
    new = nbformat.v4
    return waits({n: new.new_notebook(cells=[new.new_code_cell(c)]) for n, c in cells.items()})


ALL_BEFORE_09 = {number for number in NOTEBOOKS if number < "09"}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("run.say('alone')", {"01"}),
        ("run.read('d2v-n')", {"01", "03"}),
        ("run.has('hybrid')", {"01", "05"}),
        ("run.study.maps.word", {"01", "07"}),
        ("build(run.study)", {"01", "02", "03", "04", "05"}),
        ("run.read('my own')", ALL_BEFORE_09),
        ("run.read(name)", ALL_BEFORE_09),
        ("map(run.read, names)", ALL_BEFORE_09),
        ("run.vectors()", ALL_BEFORE_09),
        ("helper(run)", ALL_BEFORE_09),
        ("%time run.finish()", ALL_BEFORE_09),
        ("other = 1", ALL_BEFORE_09),
    ],
)
def test_a_notebook_waits_for_what_it_may_read(code, expected):
    assert waits_of(n09=code)["09"] == expected


@pytest.mark.parametrize("code", ["run.publish('hybrid', mine)", "helper(run)"])
def test_a_notebook_waits_for_one_that_may_replace_its_input(code):
    assert waits_of(n07=code, n09="run.read('hybrid')")["09"] == {"01", "05", "07"}


def test_the_shipped_notebooks_can_run_side_by_side():
    files = runner.sources(list(NOTEBOOKS))
    found = waits({number: runner.read_notebook(file) for number, file in files.items()})
    assert found["04"] == {"01"} and found["11"] == {"01", "10"}
    assert found["05"] == {"01", "02", "03", "04"} and max(found["10"]) == "05"


def played(needs, jobs, events, failing=None):
    async def run(number):
        events.append(("start", number))
        for _ in range(1 + 20 * (number != failing) + int(number) % 5):
            await asyncio.sleep(0)
        if number == failing:
            raise ValueError(number)
        events.append(("end", number))

    asyncio.run(in_order(needs, run, jobs))


@pytest.mark.parametrize("seed", range(12))
def test_no_notebook_starts_early_or_beyond_the_jobs(seed):
    draw, jobs, events = random.Random(seed), 1 + seed % 3, []
    needs = {n: {m for m in NOTEBOOKS if m < n and draw.random() < 0.2} for n in NOTEBOOKS}
    played(needs, jobs, events)
    running, ended, most = set(), [], 0
    for event, number in events:
        if event == "start":
            assert needs[number] <= set(ended)
            running.add(number)
            most = max(most, len(running))
        else:
            running.remove(number)
            ended.append(number)
    assert most == jobs and (ended if jobs == 1 else sorted(ended)) == list(NOTEBOOKS)


def test_after_a_failure_the_running_finish_and_none_starts():
    events = []
    with pytest.raises(ValueError, match="01"):
        played({"01": set(), "02": set(), "03": set()}, 2, events, failing="01")
    assert events == [("start", "01"), ("start", "02"), ("end", "02")]


def test_writers_side_by_side_keep_each_others_files_in_the_manifest(tmp_path):
    names = [f"tables/{number}.csv" for number in range(60)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: owned(tmp_path).write(name, name), names))
    assert all(map(owned(tmp_path).owns, names))
