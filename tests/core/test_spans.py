from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidence_core.contract import Line, Span
from vidence_core.errors import BadInput
from vidence_core.paging import page
from vidence_core.spans import clock, covered, merged, parse_time

spans = st.lists(st.tuples(st.integers(0, 60), st.integers(0, 20)).map(lambda s: Span(start=s[0], end=sum(s))))


@pytest.mark.parametrize(("typed", "seconds"), [("90", 90), ("1:30", 90), (" 00:01:30.5 ", 90.5), ("90:00", 5400)])
def test_times_are_read_as_typed(typed, seconds):
    assert parse_time(typed) == seconds


@pytest.mark.parametrize("typed", ["", "1:75", "1:60:00", "-3", "nan", "1:2:3:4", float("inf")])
def test_what_is_no_time_is_refused(typed):
    with pytest.raises(BadInput):
        parse_time(typed)


@given(st.floats(0, 1e6))
def test_a_printed_time_reads_back(seconds):
    assert parse_time(clock(seconds)) == pytest.approx(seconds, abs=0.0501)


@given(spans)
def test_merging_keeps_exactly_the_covered_time(spans):
    assert all(before.end < after.start for before, after in pairwise(merged(spans)))
    assert covered(spans) == len({second for span in spans for second in range(int(span.start), int(span.end))})


@given(spans, st.integers(1, 300))
def test_reading_on_page_by_page_loses_no_line(spans, characters):
    lines = [Line(**dict(span), text=str(n)) for n, span in enumerate(sorted(spans, key=lambda span: span.start))]
    read, start = [], 0
    while start is not None:
        held, start = page([line for line in lines if line.start >= start], start, characters)
        read += held
    assert read == lines
