"""The formulas, stated again in plain Python and dense numpy."""

import math
from collections import defaultdict
from datetime import datetime
from itertools import pairwise

import numpy as np


def watch_rating(minutes, item):
    runtime, is_clip = item.get("runtime_minutes"), item.get("kind") == "clip"
    if runtime is None:
        return 4 if minutes >= 5 or (is_clip and minutes > 0) else None
    threshold = runtime / 2 if is_clip or runtime <= 5 else 5
    if minutes < threshold:
        return None
    return min(5, 3 + 2 * (minutes - threshold) / (runtime - threshold))


def sitting_seconds(events):
    places = defaultdict(int)
    for event in events:
        at = datetime.fromisoformat(event["at"]).timestamp()
        places[at] = max(places[at], event.get("position", 0))
    steps = [min(t - s, max(0, places[t] - places[s])) for s, t in pairwise(sorted(places))]
    return max(event.get("seconds", 0) for event in events) or sum(steps or places.values())


def opinion_and_implied(events, item):
    opinions, implied, sittings = [], [], defaultdict(list)
    for number, event in enumerate(events):
        kind = event.get("type", "rating" if "rating" in event else "play")
        if kind in ("rating", "like", "dislike"):
            value = {"like": 5, "dislike": 1}.get(kind, event.get("rating"))
            opinions.append((event["at"], event["event_id"], value))
        elif kind == "purchase" or not {"seconds", "playback_id"} & set(event):
            implied.append(4)
        else:
            sittings[event.get("playback_id", number)].append(event)
    implied.append(watch_rating(sum(map(sitting_seconds, sittings.values())) / 60, item))
    return max(opinions)[2] if opinions else None, max(filter(None, implied), default=None)


def ratings(events, items):
    """Events must be distinct, with ids, and with times that sort as text."""
    by_item = defaultdict(list)
    for event in events:
        by_item[event["user_id"], event["item_id"]].append(event)
    own, episodes = {}, defaultdict(list)
    for (user, item_id), its_events in by_item.items():
        item = items.get(item_id, {})
        opinion, implied = opinion_and_implied(its_events, item)
        if not item.get("series_id") or item.get("kind") == "clip":
            own[user, item_id] = opinion, implied
        elif opinion or implied:
            episodes[user, item["series_id"]].append(opinion or implied)
    result = {}
    for key in own.keys() | episodes.keys():
        opinion, implied = own.get(key, (None, None))
        rolled_up = max(episodes[key], default=None)
        if liked := sum(rating >= 3 for rating in episodes[key]):
            rolled_up = 5 - (5 - min(4, rolled_up)) / math.sqrt(liked)
        if rating := opinion or max(filter(None, [implied, rolled_up]), default=None):
            result[key] = rating
    return result


class Linear:
    """A model with items, weights from watched item to candidate, and similar_to."""

    smallest = 0

    def recommend(self, profile):
        centred = np.array([profile.get(item, 2.5) - 2.5 for item in self.items])
        return [pair for pair in self._ranked(centred @ self.weights) if pair[0] not in profile]

    def similar(self, item):
        return self._ranked(self.similar_to[self.items.index(item)])

    def _ranked(self, scores):
        scores = scores.astype(np.float32)
        order = np.argsort(-scores, kind="stable")
        return [(self.items[j], float(scores[j])) for j in order if scores[j] > self.smallest]


class ItemKnn(Linear):
    def __init__(
        self,
        ratings,
        k=100,
        beta=0.5,
        gamma=0.5,
        shrink=10,
        threshold=0,
        normalise=False,
        alpha=0,
        shares=False,
    ):
        self.items = sorted({item for _, item in ratings})
        users = sorted({user for user, _ in ratings})
        liked = np.array([[ratings.get((u, i), 0) >= 3 for i in self.items] for u in users], float)
        weights = (np.maximum(liked.sum(axis=1), 1) ** -float(alpha)).astype(np.float32)
        coviews = liked.T @ (liked * weights[:, None])
        audience = np.maximum(liked.sum(axis=0), 1)
        similarity = coviews / (np.outer(audience**beta, audience**gamma) + shrink)
        np.fill_diagonal(similarity, 0)
        similarity = similarity.astype(np.float32)  # stored precision decides the ties
        similarity[similarity <= np.float32(threshold)] = 0

        def best_in_each_column(matrix):
            places = np.argsort(np.argsort(-matrix, axis=0, kind="stable"), axis=0)
            return np.where(places < k, matrix, 0).astype(float)

        self.similar_to = best_in_each_column(similarity.T).T
        self.weights = best_in_each_column(similarity)
        if shares:
            offered = self.similar_to / np.maximum(self.similar_to.sum(axis=1), 1e-300)[:, None]
            self.weights = best_in_each_column(offered.astype(np.float32))
        if normalise:
            scaled = self.weights / np.maximum(self.weights.sum(axis=0), 1e-300)
            self.weights = scaled.astype(np.float32).astype(float)


class Follows(Linear):
    def __init__(self, first_views, built_at, k=200, shrink=5, max_lag=28, recent_views=30):
        """`first_views` has the Unix time at which each user began each title that they like."""
        self.items = sorted({item for _, item in first_views})
        self.built_at, self.recent_views = built_at, recent_views
        histories = defaultdict(list)
        for (user, item), _ in sorted(first_views.items(), key=lambda view: (view[1], view[0])):
            histories[user].append(self.items.index(item))
        counts, viewers = np.zeros((len(self.items),) * 2), np.zeros(len(self.items))
        for history in histories.values():
            viewers[history] += 1
            for place, earlier in enumerate(history):
                for lag, later in enumerate(history[place + 1 :][:max_lag], 1):
                    counts[earlier, later] += np.float32(2 ** (-lag / 4))
        d = (counts + counts.T / 2) / (np.sqrt(np.outer(viewers, viewers)) + shrink)
        d = d.astype(np.float32)
        places = np.argsort(np.argsort(-d, axis=1, kind="stable"), axis=1)
        self.similar_to = np.where(places < k, d, 0).astype(float)

    def terms(self, begun):
        """What each recent title adds to each candidate."""
        newest = sorted(begun, key=lambda item: (begun[item], item), reverse=True)
        now = max([self.built_at, *begun.values()])
        return {
            item: 2 ** (-rank / 4)
            * (1 + (now - begun[item]) / 3600) ** -0.25
            * self.similar_to[self.items.index(item)]
            for rank, item in enumerate(newest[: self.recent_views])
            if item in self.items
        }

    def recommend(self, begun, rated):
        scores = sum(self.terms(begun).values(), np.zeros(len(self.items)))
        return [pair for pair in self._ranked(scores) if pair[0] not in rated]


def dense(ratings):
    items, users = sorted({i for _, i in ratings}), sorted({u for u, _ in ratings})
    return items, np.array([[ratings.get((u, i), 2.5) - 2.5 for i in items] for u in users])


class Svd(Linear):
    smallest = 1e-6

    def __init__(self, ratings, factors):
        self.items, centred = dense(ratings)
        v = np.linalg.svd(centred, full_matrices=False)[2][:factors].T
        self.weights = v @ v.T
        self.similar_to = self.weights - np.diag(np.diag(self.weights))


class Ease(Linear):
    def __init__(self, ratings, regularisation, k):
        self.items, centred = dense(ratings)
        liked = (centred >= 0.5).astype(float)
        inverse = np.linalg.inv(liked.T @ liked + regularisation * np.eye(len(self.items)))
        weights = -inverse / np.diag(inverse)
        np.fill_diagonal(weights, 0)
        places = np.argsort(np.argsort(-abs(weights), axis=1, kind="stable"), axis=1)
        self.weights = self.similar_to = np.where(places < k, weights, 0)


class Lsa(Linear):
    smallest = 1e-6

    def __init__(self, terms, params):
        """`terms` has, for each item, the count of each (field, term)."""
        self.params, self.items = params, sorted(terms)
        self.vocabulary = sorted({term for counts in terms.values() for term in counts})
        frequency = np.array(
            [sum(t in counts for counts in terms.values()) for t in self.vocabulary]
        )
        self.idf = np.log(1 + len(terms) / frequency)
        w = np.array([self.column(terms[item]) for item in self.items]).T
        self.u = np.linalg.svd(w, full_matrices=False)[0][:, : params["factors"]]
        self.vectors = w.T @ self.u

    def column(self, counts):
        present = np.array([counts.get(term, 0) for term in self.vocabulary], float)
        in_synopsis = np.array([field == "synopsis" for field, _ in self.vocabulary])
        tf_idf = present * self.idf * in_synopsis
        weights = np.array([self.params[f"{field}_weight"] for field, _ in self.vocabulary])
        return weights * np.where(in_synopsis, tf_idf / (np.linalg.norm(tf_idf) or 1), present)

    def project_item(self, item, counts):
        self.items.append(item)
        self.vectors = np.vstack([self.vectors, self.column(counts) @ self.u])

    def recommend(self, profile, preferences=()):
        taste = np.array([profile.get(item, 2.5) - 2.5 for item in self.items]) @ self.vectors
        if preferences:
            stated = self.column(dict.fromkeys(preferences, 1)) @ self.u
            taste = taste + stated * max(2.5, np.linalg.norm(taste) / np.linalg.norm(stated))
        return [pair for pair in self._cosines(taste) if pair[0] not in profile]

    def similar(self, item):
        cosines = self._cosines(self.vectors[self.items.index(item)])
        return [pair for pair in cosines if pair[0] != item]

    def _cosines(self, taste):
        lengths = np.linalg.norm(taste) * np.linalg.norm(self.vectors, axis=1)
        return self._ranked(self.vectors @ taste / (lengths + self.params["shrink"]))
