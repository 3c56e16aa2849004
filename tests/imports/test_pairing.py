from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maintenance.imports.ledger.pairing import UNPAIRED, pair, signatures
from maintenance.imports.lookalikes import find_lookalikes

signature = st.integers(0, 3)


@settings(deadline=None)
@given(
    st.lists(signature, max_size=6),
    st.lists(st.lists(signature, min_size=1, max_size=3), max_size=5),
)
def test_pairing_covers_as_many_rows_as_trying_every_choice(rows, records):
    stored = np.array([value for record in records for value in record], int)
    owners = np.array([at for at, record in enumerate(records) for _ in record], int)

    paired = pair(np.array(rows, int), stored, owners).tolist()

    used = [owner for owner in paired if owner != UNPAIRED]
    assert len(used) == len(set(used))
    assert all(o == UNPAIRED or row in records[o] for row, o in zip(rows, paired, strict=True))
    assert len(used) == max(
        sum(min(rows.count(value), choice.count(value)) for value in set(rows))
        for choice in product(*records)
    )


@given(st.lists(st.tuples(*[st.sampled_from([-5, 0, 2**30, 2**45])] * 5), min_size=1))
def test_signatures_are_equal_exactly_when_rows_are(rows):
    numbers = signatures(np.array(rows).T).tolist()
    assert len(set(numbers)) == len(set(rows)) == len(set(zip(numbers, rows, strict=True)))


@pytest.mark.parametrize(
    ("new", "old", "alike"),
    [
        ("DF4B1001", "DF4B-1001", True),
        ("HXD3-101", "HXD3-0101", True),
        ("牵引电机", "牵引电动机", True),
        ("台车组", "台车", True),
        ("柴油機", "柴油机", True),
        ("Compresor", "Compressor", True),
        ("DF4B-1002", "DF4B-1001", False),
        ("左侧转向架", "右侧转向架", False),
        ("柴分解", "柴组装", False),
        ("MUSC", "MUSA", False),
    ],
)
def test_lookalikes(new, old, alike):
    assert find_lookalikes([new], [old]) == ({new: old} if alike else {})
