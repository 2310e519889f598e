"""item_knn's scores for many users at once, as in models/item_knn/score.sql."""

import numpy as np
import scipy.sparse

from pgreel.sql.plpython.job import Job
from pgreel.sql.plpython.product import Product
from pgreel.sql.plpython.transfer import (
    LIST_BOUNDS,
    LIST_SLICES,
    LIST_TYPES,
    Catalogue,
    Database,
    Lists,
    Matrix,
    join_lists,
    list_arguments,
    packed,
    unpack,
)

BYTES_PER_ENTRY = 64  # of the weights and the ratings, while they are read and unpacked
SMALLEST_SCORE = 1e-30


def fill_top_lists(plpy: Database, version: int, after_user: str, last_user: str) -> bool:
    job = Job(plpy, version)
    catalogue = Catalogue(plpy)
    in_range = "FROM reel_core.profiles WHERE user_id > $1 AND user_id <= $2"
    of_version = f"FROM reel_core.votes WHERE version = {version:d}"
    entries = plpy.prepare(
        f"""SELECT (SELECT coalesce(sum(cardinality(item_keys)), 0) {of_version})
            + (SELECT coalesce(sum(cardinality(item_keys)), 0) {in_range}) AS entries""",
        ["text", "text"],
    ).execute([after_user, last_user])[0]["entries"]
    block_size = job.block_size(entries * BYTES_PER_ENTRY, catalogue.width)
    if not block_size:
        return False

    votes = read_votes(plpy, of_version, catalogue)
    users = plpy.prepare(
        f"""SELECT array_agg(user_id) AS ids, array_agg(revision) AS revisions,
                {packed("ARRAY[cardinality(item_keys)]")} AS sizes,
                {packed("item_keys")} AS keys, {packed("ratings")} AS ratings
            FROM (SELECT * {in_range} ORDER BY user_id) p""",
        ["text", "text"],
    ).execute([after_user, last_user])[0]
    centred = unpack(users.pop("ratings"), "f4").astype(np.float64) - 2.5
    columns = catalogue.columns(unpack(users.pop("keys"), "i4"))
    ratings = Lists(unpack(users["sizes"], "i4"), columns, centred).matrix(catalogue.width)
    scores = Product(ratings, votes, ratings, block_size)  # eq. 6, less what is rated

    def score(task: slice) -> list[str]:
        best = [
            block.best(block.values.astype(np.float32), job.list_length, SMALLEST_SCORE)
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


def read_votes(plpy: Database, source: str, catalogue: Catalogue) -> Matrix:
    """Weights from watched item to candidate."""
    row = plpy.execute(
        f"""SELECT {packed("ARRAY[item_key]")} AS watched, {packed("item_keys")} AS keys,
                {packed("ARRAY[cardinality(item_keys)]")} AS sizes, {packed("scores")} AS weights
            {source}"""
    )[0]
    sizes = unpack(row["sizes"], "i4")
    watched = np.repeat(catalogue.columns(unpack(row["watched"], "i4")), sizes)
    candidates = catalogue.columns(unpack(row.pop("keys"), "i4"))
    weights = unpack(row.pop("weights"), "f4").astype(np.float64)
    weights[(watched == catalogue.unknown) | (candidates == catalogue.unknown)] = 0
    return scipy.sparse.csr_matrix((weights, (watched, candidates)), (catalogue.width,) * 2)
