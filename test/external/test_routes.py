"""The routes evaluation, held to a leave-one-out check that shares no code with it.

pytest runs it on a small table. To check and explain the figures of your own tables, which need
the columns trajID, poiID and startTime (a number):

    python test/external/test_routes.py traj-Edin.csv traj-Toro.csv
"""

import csv
import json
import math
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from itertools import groupby, pairwise
from pathlib import Path
from statistics import mean

ROOT = Path(__file__).parents[2]


def read_trips(table):
    visits = defaultdict(list)
    with Path(table).open(newline="") as rows:
        for row in csv.DictReader(rows):
            visits[row["trajID"]].append((float(row["startTime"]), row["poiID"]))
    ordered = ([poi for _, poi in sorted(own, key=lambda v: v[0])] for own in visits.values())
    trips = (tuple(poi for poi, _ in groupby(pois)) for pois in ordered)
    return [trip for trip in trips if len(trip) >= 3]


def f1(path, truth):
    shared = len(set(path) & set(truth))
    if not shared:
        return 0
    precision, recall = shared / len(set(path)), shared / len(set(truth))
    return 2 * precision * recall / (precision + recall)


def parts(trips, start, end):
    return Counter(
        trip[i : j + 1]
        for trip in trips
        for i, first in enumerate(trip)
        if first == start
        for j in range(i + 1, len(trip))
        if trip[j] == end
    )


def most_popular(candidates, trips, objective="popularity"):
    visits = Counter(poi for trip in trips for poi in trip)

    def rank(path):
        walked = candidates[path] if objective == "frequency" else 0
        return (-walked, -sum(visits[poi] for poi in path), len(path), path)

    return min(candidates, key=rank, default=None)


def likeliest(trips, start):
    """Each edge's cost, and the least cost of reaching each place, by Bellman and Ford."""
    walked = Counter(edge for trip in trips for edge in pairwise(trip))
    leaving = Counter(first for first, _ in walked.elements())
    costs = {edge: math.log(leaving[edge[0]] / count) for edge, count in walked.items()}
    least = {start: 0.0}
    for _ in leaving:
        for (first, second), cost in costs.items():
            if least.get(first, math.inf) + cost < least.get(second, math.inf):
                least[second] = least[first] + cost
    return costs, least


def evaluate(table, *flags):
    with tempfile.TemporaryDirectory() as folder:
        command = ["node", ROOT / "dist/cli/main.js", "route", table, "--evaluate", *flags]
        subprocess.run([*command, "--out", folder], check=True, capture_output=True)
        rows = Path(folder, "episodes.jsonl").read_text().splitlines()
        summary = json.loads(Path(folder, "summary.json").read_text())
    return summary, [json.loads(row) for row in rows]


def check_leave_one_out(table, objective):
    """Every answer must be the one that all the other trips give. Returns the two mean F1s."""
    trips = read_trips(table)
    summary, rows = evaluate(table, "--pairs", "100000", "--objective", objective)
    asked = [tuple(row["truth"]) for row in rows]
    assert Counter(asked) == Counter(trip for trip in trips if trip[0] != trip[-1])
    scores = []
    for trip, row in zip(asked, rows, strict=True):
        others = list(trips)
        others.remove(trip)
        start, end, path = trip[0], trip[-1], tuple(row["path"] or ())
        if expected := most_popular(parts(others, start, end), others, objective):
            assert path == expected, row
        else:
            # Walks may tie, so a built one is held to its likelihood.
            costs, least = likeliest(others, start)
            assert (path[:1], path[-1:]) == (((start,), (end,)) if end in least else ((), ())), row
            cost = sum(costs[edge] for edge in pairwise(path))
            assert math.isclose(cost, least.get(end, 0), abs_tol=1e-6), row
        scores.append(f1(path, trip))
    ends = mean(f1((trip[0], trip[-1]), trip) for trip in asked)
    assert math.isclose(summary["f1"]["mean"], mean(scores))
    assert math.isclose(summary["f1EndsOnly"]["mean"], ends)
    return mean(scores), ends


def check_shown(table):
    """With --share: the F1, how often the truth was shown, and the F1 when it was and was not."""
    trips = read_trips(table)
    summary, rows = evaluate(table, "--share", "0.8")
    scores = {True: [], False: []}
    for row in filter(lambda row: row.get("hasCandidate"), rows):
        truth = most_popular(parts(trips, row["from"], row["to"]), trips)
        assert tuple(row["truth"]) == truth, row
        scores[row["isTruthShown"]].append(f1(row["path"], truth))
    both = scores[True] + scores[False]
    assert math.isclose(summary["f1"]["mean"], mean(both))
    shown, withheld = (mean(scores[key] or [math.nan]) for key in (True, False))
    return mean(both), len(scores[True]) / len(both), shown, withheld


def test_the_evaluation_leaves_each_trip_out(tmp_path):
    """The bundled trips become a table with two rows a visit, in reverse order."""
    lines = (ROOT / "trips/synthetic.txt").read_text().splitlines()
    rows = [
        f"{trip},{poi},{10 * stop + photo}"
        for trip, line in enumerate(lines)
        for stop, poi in enumerate(line.split(" -> "))
        for photo in range(2)
    ]
    table = tmp_path / "visits.csv"
    table.write_text("\n".join(["trajID,poiID,startTime", *reversed(rows)]))
    left_out, _ = check_leave_one_out(table, "popularity")
    check_leave_one_out(table, "frequency")
    _, _, when_shown, _ = check_shown(table)
    assert left_out < when_shown


if __name__ == "__main__":
    for table in sys.argv[1:]:
        popular, ends = check_leave_one_out(table, "popularity")
        frequent, _ = check_leave_one_out(table, "frequency")
        overall, share, shown, withheld = check_shown(table)
        print(f"{table}: every answer agrees")
        print(f"  left out: F1 {popular:.3f}, by frequency {frequent:.3f}, ends alone {ends:.3f}")
        print(f"  --share 0.8: F1 {overall:.3f}; the truth was shown in {share:.0%} of queries,")
        print(f"    which score {shown:.3f}, and the others {withheld:.3f}")
