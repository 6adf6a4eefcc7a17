"""Scores of found breaks against people's annotations (van den Burg and Williams 2020)."""
from statistics import mean
from typing import Iterable, Sequence

MARGIN = 5


def matched(marked: Iterable[int], found: Iterable[int]) -> int:
    """How many marked breaks have a found one of their own within the margin."""
    unused = set(found)
    count = 0
    for index in sorted(marked):
        near = [other for other in unused if abs(other - index) <= MARGIN]
        if near:
            unused.remove(min(near, key=lambda other: (abs(other - index), other)))
            count += 1
    return count


def f1(annotations: Sequence[Sequence[int]], breaks: Sequence[int]) -> float:
    """Precision is against all annotators together, and recall is the mean over them."""
    marks = [{0, *marked} for marked in annotations]
    found = {0, *breaks}
    precision = matched(set().union(*marks), found) / len(found)
    recall = mean(matched(marked, found) / len(marked) for marked in marks)
    return 2 * precision * recall / (precision + recall)


def covering(annotations: Sequence[Sequence[int]], breaks: Sequence[int], size: int) -> float:
    """The length-weighted overlap of each marked segment with the found one most like it."""
    def spans(cuts: Sequence[int]) -> list[tuple[int, int]]:
        edges = sorted({0, *cuts, size})
        return list(zip(edges, edges[1:]))

    def overlap(a: tuple[int, int], b: tuple[int, int]) -> float:
        return max(0, min(a[1], b[1]) - max(a[0], b[0])) / (max(a[1], b[1]) - min(a[0], b[0]))

    return mean(sum((span[1] - span[0]) * max(overlap(span, other) for other in spans(breaks))
                    for span in spans(marked)) / size for marked in annotations)
