import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("MPLBACKEND", "agg")
settings.register_profile(
    "covey",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("COVEY_EXAMPLES", "60")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("covey")


@pytest.fixture(scope="session")
def outside():
    """The folder of data sets that are not part of the project."""
    if not os.environ.get("COVEY_TEST_DATA"):
        pytest.skip("COVEY_TEST_DATA does not name the folder of outside data")
    return Path(os.environ["COVEY_TEST_DATA"]).resolve()
