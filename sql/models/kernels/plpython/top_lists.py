"""The precomputed lists of many users at once, as fill_lists_in_sql writes them."""

import numpy as np

from pgreel.matrices.lists import join_lists
from pgreel.sql.models.kernels.plpython.job import Job
from pgreel.sql.models.kernels.plpython.scorers import load_scoring
from pgreel.sql.models.kernels.plpython.transfer import (
    LIST_BOUNDS,
    LIST_SLICES,
    LIST_TYPES,
    Database,
    list_arguments,
    read_catalogue,
)


def fill_top_lists(plpy: Database, version: int, after_user: str, last_user: str) -> bool:
    job = Job(plpy, version)
    catalogue = read_catalogue(plpy)
    listed = f"""SELECT * FROM reel_core.listed_profiles({job.study})
                 WHERE user_id > {plpy.quote_literal(after_user)}
                    AND user_id <= {plpy.quote_literal(last_user)}"""
    if not (loaded := load_scoring(plpy, job, catalogue, listed)):
        return False
    model, users, ratings, block_size = loaded
    scores = model.score_all(ratings, block_size)

    def score(task: slice) -> list[str]:
        best = [
            block.best(block.values.astype(np.float32), job.list_length, model.smallest_score)
            for _, block in scores.blocks(task)
        ]
        return list_arguments(join_lists(best), catalogue.keys)

    write = plpy.prepare(
        f"""INSERT INTO reel_core.top_lists (version, user_id, revision, item_keys, scores)
            SELECT {version:d}, user_id, revision, {LIST_SLICES}
            FROM unnest({LIST_BOUNDS}, $5, $6) AS lists (first, last, user_id, revision)""",
        [*LIST_TYPES, "text[]", "bigint[]"],
    )
    tasks = scores.tasks(job.list_length)
    for task, lists in zip(tasks, job.run(score, tasks), strict=True):
        write.execute([*lists, users["ids"][task], users["revisions"][task]])
    return True
