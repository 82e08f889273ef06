import pytest

import slopewise as sw
from tests.sources.reading import advised, cells
from tests.support import refused

NORTH = "".join(f"North,{i},{i % 7}\n" for i in range(1500))


@pytest.mark.parametrize("label", ["Total", "Sub-total", "North Total", "Total North", "Gesamt"])
def test_a_labelled_total_anywhere(label, write):
    path = write(f"g,x,y\n{NORTH}{label},3.5,9\n{NORTH}")
    with refused(f"Line 1502 .* labelled '{label}'.*where="):
        cells(path)
    assert len(cells(sw.read(path, where={"g": "North"}))[0]) == 3000
    assert len(cells(sw.read(path, footer=0))[0]) == 3001


@pytest.mark.parametrize(
    "labels",
    [
        ["Heat", "Total Recall", "Up", "Big"],
        ["HDL", "Total cholesterol", "HDL", "Total cholesterol"],
        ["Total", "Total", "Total", "Total"],
        ["Total", "Total", "Partial", "Partial"],
    ],
)
def test_such_words_in_ordinary_labels(labels, write):
    rows = "".join(f"{label},{i},{i % 3}\n" for i, label in enumerate(labels))
    assert cells(write(f"g,x,y\n{rows}"))[0] == [0, 1, 2, 3]


def test_a_footer_that_is_too_short_is_lengthened(write):
    path = write("g,x,y\na,1,2\nb,2,5\nc,4,6\nMean,2.3,4.3\nSD,1.5,2.1\n")
    assert advised(path, footer=1) == ([[1, 2, 4], [2, 5, 6]], {"footer": 2})


@pytest.mark.parametrize(
    "labels", [["Mean", "SD", "CV%"], ["Mean", "n", "Skew"], ["All"], ["slope"]]
)
def test_a_block_of_figures_below_the_data(labels, write):
    rows = "".join(f"{label},3.5,7.5\n" for label in labels)
    assert advised(write(f"g,x,y\na,1,2\nb,2,5\nc,4,6\n{rows}"))[0][0] == [1, 2, 4]


@pytest.mark.parametrize("label", ["SD", "Max", "Total Raisin Bran"])
def test_an_ordinary_last_label(label, write):
    assert cells(write(f"g,x,y\na,1,2\nb,2,5\n{label},4,6\n"))[0] == [1, 2, 4]


def test_a_footer_is_not_advised_where_it_would_leave_subtotals_in(write):
    for word in "Total", "Average":
        rows = f"A,1,2\nA,2,5\nA {word},7,8\nB,4,6\nB,5,3\nB {word},6,1\nGrand {word},8,9\n"
        with refused(f"labelled 'A {word}'.*Delete such rows"):
            cells(write(f"g,x,y\n{rows}"))
