import numpy as np
import pytest


@pytest.fixture(autouse=True)
def no_silent_arithmetic_faults():
    with np.errstate(divide="raise", over="raise", invalid="raise"):
        yield
