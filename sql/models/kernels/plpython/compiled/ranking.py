"""rank_titles and because_keys of models/auto, for many households."""

import numpy as np

from pgreel.sql.models.kernels.plpython.compiled.product import Rows
from pgreel.sql.models.kernels.plpython.compiled.selection import (
    LAST_COLUMN,
    Array,
    kernel,
    rank_of,
    write_best,
)

OFFERS = 40  # of each list and chart, and half as many of a genre
BY_CHART, BY_GENRE, BY_LIST = range(3)  # further lists follow


@kernel
def rank_titles(
    rated: Rows,
    lists: Rows,
    charts: Rows,
    genres: Rows,
    features: Array,
    tastes: Array,
    favourites: Array,
    first_user: int,
    length: int,
) -> tuple[Array, Array, Array]:
    """The lists' sizes, ranks and sources. `lists` has all users' rows of one source and then of
    the next, with what each adds. `charts` has the two of all titles, an empty one, and one for
    each genre. It sets the constant of each taste."""
    users, (width, own) = len(tastes), features.shape
    # Each holds the number of the last user, from 1, for whom it was true of a title.
    is_rated, is_offered = np.zeros(width, np.int32), np.zeros(width, np.int32)
    totals, most, sources = np.zeros(width), np.zeros(width), np.zeros(width, np.uint8)
    list_count = len(lists[0]) // users
    room = OFFERS * (3 + list_count)
    offered, odds = np.empty(room, np.uint32), np.empty(room, np.float32)
    ranks, best = np.empty(room, np.int64), np.empty(users * length, np.int64)
    sizes, best_sources, done = np.empty(users, np.int64), np.empty(len(best), np.uint8), 0
    for user in range(users):
        mark, count, taste = user + 1, 0, tastes[user]
        for title in rated[2][rated[0][first_user + user] : rated[1][first_user + user]]:
            is_rated[title] = mark
        is_rated[width - 1] = mark  # stands for the titles that are gone
        for turn in range(3 + list_count):
            rows, its, left = charts, turn, OFFERS
            if turn == 2:
                its, left = 2 + favourites[user], OFFERS // 2
            elif turn > 2:
                rows, its = lists, (turn - 3) * users + user
            for title in rows[2][rows[0][its] : rows[1][its]]:
                if is_rated[title] == mark:
                    continue
                if is_offered[title] != mark:
                    is_offered[title], offered[count] = mark, title
                    totals[title], most[title] = 0, 0.5 if turn <= 2 else -1
                    sources[title] = BY_GENRE if turn == 2 else BY_CHART
                    count += 1
                left -= 1
                if not left:
                    break
        for row in range(user, len(lists[0]), users):
            for entry in range(lists[0][row], lists[1][row]):
                title, added = lists[2][entry], lists[4][entry]
                totals[title] += added
                if added > most[title]:
                    most[title], sources[title] = added, BY_LIST + row // users
        top = -np.inf
        for title in offered[:count]:
            total = 0.0
            for genre in genres[2][genres[0][title] : genres[1][title]]:
                total += taste[own + genre]
            total /= np.sqrt(max(genres[1][title] - genres[0][title], 1))
            for feature in range(own):
                total += np.float64(taste[feature]) * features[title, feature]
            totals[title] += total
            top = max(top, totals[title])
        for place in range(count):
            odds[place] = np.exp(max(totals[offered[place]] - top, -40))
        taste[own] = -top if count else 0
        bits = odds.view(np.int32)[:count]
        sizes[user] = write_best(bits, offered, length, 1, ranks, best[done:])
        for place in range(done, done + sizes[user]):
            best_sources[place] = sources[LAST_COLUMN - (best[place] & LAST_COLUMN)]
        done += sizes[user]
    return sizes, best[:done], best_sources[:done]


@kernel
def find_supporters(
    favourites: Rows,
    slots: Array,
    support: Rows,
    first_user: int,
    listed: Rows,
    is_own: Array,
    bounds: Array,
    supporters: Array,
) -> None:
    """For each listed title that `is_own`, the rank of the favourite that adds most. A user's
    `supporters` are a list's length for any slot, and as far as there is room, for each slot."""
    places = np.full(len(support[0]), -1, np.int32)
    term = np.empty(1, np.float32)
    bits = term.view(np.int32)
    for user in range(len(bounds) - 1):
        start, end = listed[0][user], listed[1][user]
        for entry in range(start, end):
            if is_own[entry]:
                places[listed[2][entry]] = entry - start
        for entry in range(favourites[0][first_user + user], favourites[1][first_user + user]):
            watched, factor = favourites[2][entry], favourites[4][entry]
            run = support[2][support[0][watched] : support[1][watched]]
            for number in range(len(run) if factor > 0 else 0):
                if places[run[number]] >= 0:
                    term[0] = factor * support[4][support[0][watched] + number]
                    rank, mask = rank_of(bits[0], watched), 1 + 2 * slots[entry]
                    for place in range(
                        bounds[user] + places[run[number]], bounds[user + 1], end - start
                    ):
                        if mask & 1 and term[0] > 1e-30:
                            supporters[place] = max(supporters[place], rank)
                        mask >>= 1
        for entry in range(start, end):
            places[listed[2][entry]] = -1
