from pathlib import Path

import pytest

from ebench.cli.init import init
from tests.conftest import filled

HERE = Path(__file__).parent


def imported(folder, tools, schema=HERE / "board.sql"):
    init(folder / "board.yaml", source=str(schema), actor="none", tools=tools)
    return folder / "board.yaml"


@pytest.fixture(scope="session")
def rest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rest")
    return filled(imported(folder, HERE / "board.openapi.yaml"), folder)


@pytest.fixture(scope="session")
def functions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("functions")
    return filled(imported(folder, HERE / "board.functions.json"), folder)
