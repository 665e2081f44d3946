import pytest

from tests.building.kinds import stand_ins
from tests.pipeline.conftest import project  # noqa: F401


@pytest.fixture
def _stand_ins():
    with stand_ins():
        yield
