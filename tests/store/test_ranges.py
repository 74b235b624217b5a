import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gpusearch.jobs.job import MAX_RESTART
from gpusearch.jobs.ranges import Ranges

lists = st.lists(st.integers(0, 25) | st.integers(MAX_RESTART - 5, MAX_RESTART), max_size=30)


@given(lists, lists)
def test_ranges_behave_as_sets(ours, theirs):
    a, b = Ranges.of(ours), Ranges.of(theirs)
    ours, theirs = set(ours), set(theirs)
    for ranges, members in (a | b, ours | theirs), (a & b, ours & theirs), (a - b, ours - theirs):
        assert ranges == Ranges.of(list(members))
        assert ranges.numbers().tolist() == [n for span in ranges for n in span] == sorted(members)
        assert (len(ranges), bool(ranges)) == (len(members), bool(members))
        assert ranges.holds(list(theirs)).tolist() == [n in members for n in theirs]
        assert [n in ranges for n in range(-1, 27)] == [n in members for n in range(-1, 27)]


@given(lists, st.integers(0, 20), st.integers(0, 35))
def test_a_slice_is_that_of_the_sorted_numbers(numbers, first, last):
    assert Ranges.of(numbers).numbers(first, last).tolist() == sorted(set(numbers))[first:last]


def test_a_huge_span_is_never_spelled_out():
    missing = Ranges.span(0, MAX_RESTART + 1) - Ranges.of([1, 2, 5])
    assert missing.size == 2**63 - 3
    assert missing.numbers(0, 4).tolist() == [0, 3, 4, 6]
    assert missing.numbers(missing.size - 1).tolist() == [MAX_RESTART]


def test_a_million_tiny_ranges_join_up():
    even = np.arange(0, 2_000_000, 2)
    assert Ranges.of(even) | Ranges.of(even + 1) == Ranges.span(0, 2_000_000)


def test_ranges_read_well():
    assert str(Ranges()) == "none"
    assert str(Ranges.span(0, 2000) | Ranges.of([3000])) == "0 to 1,999; 3,000"
    assert str(Ranges.of([1, 3, 5, 7, 9])) == "1; 3; 5; and 2 more"
