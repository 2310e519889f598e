"""The precomputed lists of many users at once, as top_list_row makes them."""

from functools import partial
from typing import Any

from pgreel.matrices.catalogue import Catalogue
from pgreel.matrices.lists import Array, Lists, bounds_of
from pgreel.sql.models.kernels.plpython.job import Job
from pgreel.sql.models.kernels.plpython.profiles import Profiles
from pgreel.sql.models.kernels.plpython.scorers import load_scoring
from pgreel.sql.models.kernels.plpython.transfer import Database, read_catalogue

Packed = dict[str, tuple[bytes, list[int]]]  # for each column, all rows' bytes and their bounds


def packed_column(values: Array, sizes: Array) -> tuple[bytes, list[int]]:
    in_network_order = values.astype(values.dtype.newbyteorder(">"))
    return in_network_order.tobytes(), (bounds_of(sizes) * values.itemsize).tolist()


def packed_lists(lists: Lists, catalogue: Catalogue) -> Packed:
    return {
        "item_keys": packed_column(catalogue.keys[lists.columns], lists.sizes),
        "scores": packed_column(lists.scores, lists.sizes),
    }


def write_top_lists(
    plpy: Database, version: int, profiles: Profiles, users: slice, columns: Packed
) -> None:
    slices = [
        f"substr(${n}, ${n + 1}[place] + 1, ${n + 1}[place + 1] - ${n + 1}[place])"
        for n in range(3, 3 + 2 * len(columns), 2)
    ]
    plpy.prepare(
        f"""INSERT INTO reel_core.top_lists (version, user_id, revision, {", ".join(columns)})
            SELECT {version:d}, user_id, revision, {", ".join(slices)}
            FROM unnest($1, $2) WITH ORDINALITY AS users (user_id, revision, place)""",
        ["text[]", "bigint[]", *["bytea", "integer[]"] * len(columns)],
    ).execute([profiles.ids[users], profiles.revisions[users], *sum(columns.values(), start=())])


def users_between(plpy: Database, job: Job, after_user: str, last_user: str) -> str:
    return f"""SELECT * FROM reel_core.listed_profiles({job.study})
               WHERE user_id > {plpy.quote_literal(after_user)}
                   AND user_id <= {plpy.quote_literal(last_user)}"""


def fill_top_lists(plpy: Database, version: int, after_user: str, last_user: str) -> bool:
    job, catalogue = Job(plpy, version), read_catalogue(plpy)
    users = users_between(plpy, job, after_user, last_user)
    if not (loaded := load_scoring(plpy, job, [job], catalogue, users)):
        return False
    (model,), parts, block_size = loaded

    def score(scores: Any, task: slice) -> Packed:
        return packed_lists(scores.best(task, job.list_length, model.smallest_score), catalogue)

    for profiles in parts:
        scores = model.score_all(profiles, block_size)
        tasks = list(scores.tasks(job.list_length, block_size))
        for task, columns in zip(tasks, job.run(partial(score, scores), tasks), strict=True):
            write_top_lists(plpy, version, profiles, task, columns)
    return True
