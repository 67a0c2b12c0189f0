"""Compares times on a machine whose speed drifts.

Slender and its peers take turns within moments, so both of a pair meet the same machine. The lead
is the median of the pairs' ratios, and its interval assumes nothing of their distribution.
"""

import math
import statistics
import time
from collections.abc import Callable
from typing import Any

# Does its work so many times, and returns the microseconds that one took.
Timer = Callable[[int], float]
Entry = dict[str, Any]

OURS = "Slender"
CONFIDENCE = 0.9
FEWEST_PAIRS = 5  # with fewer, not even their whole range has that confidence
MOST_PAIRS = 101
OVERTIME = 4
WIDEST_PUBLISHED = 0.2  # of an interval, as a share of its lead
SHORTEST_TURN_US = 30_000
# A peer that is this much slower than the fastest at first cannot be the one to beat.
OUT_OF_THE_RACE = 1.3


class NotTimedError(Exception):
    """Its text starts with "skipped" unless something failed."""


def timer_of(work: Callable[[], object], wait: Callable[[], object] = lambda: None) -> Timer:
    """`wait` returns once the device has finished."""

    def microseconds(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            work()
        wait()
        return 1e6 * (time.perf_counter() - start) / count

    return microseconds


def interval_of_median(values: list[float]) -> tuple[float, float]:
    """Each value is as likely to be below the true median as above it, like a toss of a coin."""
    count = len(values)

    def chance_of_missing(left_out: int) -> float:
        return 2 * sum(math.comb(count, below) for below in range(left_out + 1)) / (1 << count)

    left_out = 0
    while chance_of_missing(left_out + 1) <= 1 - CONFIDENCE:
        left_out += 1
    ordered = sorted(values)
    return ordered[left_out], ordered[-1 - left_out]


def lead_over(peer: str, times: dict[str, list[float]]) -> Entry:
    ratios = [theirs / ours for ours, theirs in zip(times[OURS], times[peer], strict=True)]
    low, high = interval_of_median(ratios)
    return {"peer": peer, "median": statistics.median(ratios), "low": low, "high": high}


def relative_width(lead: Entry) -> float:
    return float((lead["high"] - lead["low"]) / lead["median"])


def take_turn(timer: Timer, count: int) -> float:
    """The other side's threads spin for a while after its turn, and ours may have gone to sleep."""
    time.sleep(0.01)
    if count > 1:
        timer(math.ceil(count / 8))
    return round(timer(count), 2)


def first_guess(timer: Timer, units: int) -> float:
    """The first call may compile or fill caches. Work of several seconds gains little from that."""
    first = timer(1)
    if first > 5e6:
        return min(first, timer(1)) if first < 15e6 else first
    count = math.ceil(SHORTEST_TURN_US / (units * timer(1)))
    return min(take_turn(timer, count) for _ in range(2 if count > 1 else 1))


def contest(ours: Timer, peers: dict[str, Timer], seconds: float, units: int = 1) -> Entry:
    """Takes pairs until the lead's interval is narrow, or about `seconds` have passed.

    While the interval is too wide to publish, it goes on for several times as long.
    Everyone does the same amount of work in a turn, since a step's cost changes with training.
    A timer may do its work in `units` alike pieces, and give the time of one piece.
    """
    guesses = {peer: first_guess(timer, units) for peer, timer in peers.items()}
    to_beat = min(guesses.values(), default=0)
    rivals = [peer for peer in peers if guesses[peer] <= OUT_OF_THE_RACE * to_beat]
    timers = {OURS: ours} | {peer: peers[peer] for peer in rivals}
    count = math.ceil(SHORTEST_TURN_US / (units * ours(1)))

    times: dict[str, list[float]] = {who: [] for who in timers}
    entry: Entry = {"us": {peer: [round(guess, 2)] for peer, guess in guesses.items()} | times}
    start = time.perf_counter()
    for pairs in range(1, MOST_PAIRS + 1):
        for who in list(timers)[:: 1 if pairs % 2 else -1]:
            times[who].append(take_turn(timers[who], count))
        if pairs < FEWEST_PAIRS:
            continue
        if not rivals:
            break
        leads = [lead_over(peer, times) for peer in rivals]
        entry["lead"] = min(leads, key=lambda lead: lead["median"])
        width = relative_width(entry["lead"])
        allowed = seconds if width <= WIDEST_PUBLISHED else OVERTIME * seconds
        if width <= WIDEST_PUBLISHED / 2 or time.perf_counter() - start > allowed:
            break
    return entry
