import pytest

import slopewise as sw
from tests.support import refused

PENGUINS = sw.example("penguins")


@pytest.mark.parametrize(
    "terms",
    [
        "species * island + flipper",
        "species:island",
        "flipper * species * island",
        "0 + species:island",
    ],
)
def test_an_empty_cell_is_named_and_the_remedy_works(terms):
    with refused("No row has species = 'Chinstrap' and island = 'Biscoe'") as refusal:
        sw.fit(PENGUINS, f"mass ~ {terms}")
    (advice,) = refusal.value.advice
    assert len(sw.fit(PENGUINS, advice.value).means("island")) == 3


def test_the_remedy_for_a_nested_category():
    data = PENGUINS.with_columns(colony=PENGUINS["species"] + PENGUINS["island"])
    with refused("formula='mass ~ C.colony.'"):
        sw.fit(data, "mass ~ species + species:colony")


def test_a_column_that_names_the_rows():
    with refused("'name' has a level for each of the 4 rows"):
        sw.fit({"name": [*"abcd"], "x": [1, 2, 3, 4], "y": [1, 3, 2, 5]}, "y ~ .")
