import os
from pathlib import Path

import pytest
from hypothesis import settings

from lowlux import Analyzer
from lowlux.models.folder import unusable_files

SHARED = Path(os.environ.get("LOWLUX_SHARED", Path(__file__).parents[2] / "shared")).resolve()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_sessionfinish(session):
    if hasattr(session.config, "workerinput"):
        return
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("LOWLUX_NO_SKIPS"):
        print("\nLOWLUX_NO_SKIPS is set, and tests were skipped")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOWLUX_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def data():
    if not (SHARED / "data").is_dir():
        pytest.skip("the evaluation footage is not in ../shared/data; see docs/accuracy.md")
    return SHARED / "data"


def _analyzer(model):
    if unusable_files(model):
        pytest.skip(f"{model} is not in the models folder; run `lowlux models fetch`")
    with Analyzer(model) as analyzer:
        yield analyzer


@pytest.fixture(scope="session")
def yolo():
    yield from _analyzer("yolo")


@pytest.fixture(scope="session")
def blazepose():
    yield from _analyzer("blazepose")


@pytest.fixture(params=["yolo", "blazepose"])
def analyzer(request):
    return request.getfixturevalue(request.param)
