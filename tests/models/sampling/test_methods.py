"""Which method goes with which model, and the table of block counts."""

import numpy as np
import pytest

import regimewatch as rw

X = np.random.default_rng(0).normal(size=90)
Y = X * np.repeat([1, -2, 3], 30) + np.random.default_rng(1).normal(0, 0.3, 90)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "nuts"}, "not apply to the level"),
        ({"method": "nuts", "x": X}, "except with basis=.levels"),
        ({"method": "nuts", "model": "poisson"}, "not apply to the poisson"),
        ({"method": "nuts", "model": "ar1", "sharpness": 1}, "takes no sharpness"),
        ({"method": "nuts", "sharpness": np.inf}, "sharpness must be"),
        ({"method": "nuts", "seed": -1}, "seed must be"),
        ({"method": "variational", "model": "counts"}, 'needs model="poisson"'),
        ({"method": "variational", "blocks": 3}, "no blocks other than 2"),
        ({"method": "variational", "breaks": [5]}, "takes no breaks"),
        ({"method": "variational"}, "needs counts"),
    ],
)
def test_a_method_that_does_not_apply_is_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        rw.detect(Y, **options)


def test_the_table_holds_each_block_counts_own_measures():
    result = rw.detect(Y, X, model="regression", blocks=3)
    table = result.compare_blocks()
    assert list(table.index) == [1, 2, 3, 4, 5, 6] and table.bic.idxmin() == 3
    assert table.loc[3].to_dict() == pytest.approx(dict(result.fit))


def test_the_table_ends_where_the_series_has_no_more_room():
    result = rw.detect(Y, X, model="regression", breaks=[30], min_length=40)
    assert list(result.compare_blocks(most=5).index) == [1, 2]
    with pytest.raises(ValueError, match="at least 1"):
        result.compare_blocks(most=0)
