"""The formulas, stated again in plain Python and dense numpy."""

import math
from collections import defaultdict

import numpy as np


def watch_rating(minutes, item):
    runtime, is_clip = item.get("runtime_minutes"), item.get("kind") == "clip"
    if runtime is None:
        return 4 if minutes >= 5 or (is_clip and minutes > 0) else None
    threshold = runtime / 2 if is_clip or runtime <= 5 else 5
    if minutes < threshold:
        return None
    return min(5, 3 + 2 * (minutes - threshold) / (runtime - threshold))


def opinion_and_implied(events, item):
    opinions, implied, sittings = [], [], defaultdict(float)
    for number, event in enumerate(events):
        kind = event.get("type", "rating" if "rating" in event else "play")
        if kind in ("rating", "like", "dislike"):
            value = {"like": 5, "dislike": 1}.get(kind, event.get("rating"))
            opinions.append((event["at"], event["event_id"], value))
        elif kind == "purchase" or not {"seconds", "playback_id"} & set(event):
            implied.append(4)
        else:
            sitting = event.get("playback_id", number)
            sittings[sitting] = max(sittings[sitting], event.get("seconds", 0))
    implied.append(watch_rating(sum(sittings.values()) / 60, item))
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
        if not item.get("series_id"):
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


class ItemKnn:
    def __init__(
        self, ratings, k=100, beta=0.5, gamma=0.5, shrink=10, threshold=0, normalise=False
    ):
        self.items = sorted({item for _, item in ratings})
        users = sorted({user for user, _ in ratings})
        liked = np.array([[ratings.get((u, i), 0) >= 3 for i in self.items] for u in users], float)
        coviews = liked.T @ liked
        audience = np.maximum(np.diag(coviews), 1)
        similarity = coviews / (np.outer(audience**beta, audience**gamma) + shrink)
        np.fill_diagonal(similarity, 0)
        similarity = similarity.astype(np.float32)  # stored precision decides the ties
        similarity[similarity <= np.float32(threshold)] = 0

        def best_in_each_column(matrix):
            places = np.argsort(np.argsort(-matrix, axis=0, kind="stable"), axis=0)
            return np.where(places < k, matrix, 0).astype(float)

        self.similar_to = best_in_each_column(similarity.T).T
        self.weights = best_in_each_column(similarity)
        if normalise:
            shares = self.weights / np.maximum(self.weights.sum(axis=0), 1e-300)
            self.weights = shares.astype(np.float32).astype(float)

    def recommend(self, profile):
        centred = np.array([profile.get(item, 2.5) - 2.5 for item in self.items])
        return [pair for pair in self._ranked(centred @ self.weights) if pair[0] not in profile]

    def similar(self, item):
        return self._ranked(self.similar_to[self.items.index(item)])

    def _ranked(self, scores):
        scores = scores.astype(np.float32)
        order = np.argsort(-scores, kind="stable")
        return [(self.items[j], float(scores[j])) for j in order if scores[j] > 0]
