import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lowlux.core.geometry import containment, depth_inside, gap, iou, suppress

points = st.tuples(st.integers(0, 30), st.integers(0, 30))
boxes = st.lists(
    st.tuples(points, points).map(lambda p: [*p[0], p[0][0] + p[1][0] + 1, p[0][1] + p[1][1] + 1]),
    min_size=1,
    max_size=8,
).map(lambda rows: np.array(rows, float))


@given(st.lists(points, min_size=3, max_size=9), points)
def test_depth_inside_agrees_with_opencv(polygon, point):
    expected = cv2.pointPolygonTest(np.array(polygon, np.float32), point, measureDist=True)
    assert depth_inside(np.array(polygon, float), np.array(point)) == pytest.approx(expected)


@given(boxes, boxes)
def test_overlap_measures_are_consistent(first, second):
    overlap = iou(first, second)
    assert np.array_equal(overlap, iou(second, first).T)
    assert np.allclose(np.diag(iou(first, first)), 1)
    assert ((overlap >= 0) & (overlap <= containment(first, second))).all()
    assert not ((overlap > 0) & (gap(first, second) > 0)).any()


@given(boxes)
def test_suppression_drops_exactly_those_under_a_better_box(some):
    scores = np.linspace(0.1, 0.9, len(some))
    kept = suppress(some, scores, 0.3, most=99)
    for row in range(len(some)):
        better = kept[scores[kept] > scores[row]]
        assert (row in kept) != (iou(some[[row]], some[better]) > 0.3).any()
