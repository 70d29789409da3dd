"""What is stored of an instance is what was issued."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gengrader.core.instance import as_issued, restore, store


@given(st.lists(st.floats(-1e9, 1e9), max_size=8), st.sampled_from([1e-9, 1e-4, 1]))
def test_an_instance_is_restored_to_the_last_bit(numbers, scale):
    issued = as_issued(
        {"x": np.array(numbers) * scale, "counts": np.arange(3), "_secret": [1, "a"]}
    )
    restored = restore(store(issued))
    assert restored.x.tobytes() == issued.x.tobytes()
    assert (restored.counts.dtype, restored._secret) == (issued.counts.dtype, [1, "a"])
