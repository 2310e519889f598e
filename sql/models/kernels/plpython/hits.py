"""The paper's protocol for one fold, as find_hits in jobs/evaluation/paper_trial.sql."""

from functools import partial

import numpy as np

from pgreel.matrices.lists import Array, Lists, Matrix, split
from pgreel.sql.models.kernels.plpython.compiled.histories import MISSING
from pgreel.sql.models.kernels.plpython.job import Job
from pgreel.sql.models.kernels.plpython.scorers import load_scoring
from pgreel.sql.models.kernels.plpython.transfer import Database, read_catalogue


def find_hits(plpy: Database, version: int, n: int) -> bool:
    job = Job(plpy, version)
    catalogue = read_catalogue(plpy)
    fold = f"SELECT * FROM reel_core.fold_users({job.study}, {job.fold}) WHERE held_out IS NOT NULL"
    if not (loaded := load_scoring(plpy, job, [job], catalogue, fold, "held_out")):
        return False
    (model,), parts, block_size = loaded
    everything = np.arange(catalogue.width)

    def hits_of(ratings: Matrix, tests: Matrix, users: slice) -> Array:
        hits = [np.zeros(0, np.int32)]
        for user in range(users.start, users.stop):
            profile = ratings[user]
            taste, centred = model.taste(profile), profile.toarray()[0]
            hidden_ones = tests.indices[tests.indptr[user] : tests.indptr[user + 1]]
            for part in split(np.full(len(hidden_ones), catalogue.width), block_size):
                hidden = hidden_ones[part]
                scores = model.score_without(taste, hidden, centred[hidden]).astype(np.float32)
                own = scores[np.arange(len(hidden)), hidden][:, None]
                scores[:, profile.indices] = -np.inf
                ahead = (scores > own) | ((scores == own) & (everything < hidden[:, None]))
                is_listed = own[:, 0] > np.float32(model.smallest_score)
                hits.append(hidden[is_listed & (np.count_nonzero(ahead, axis=1) < n)])
        return np.concatenate(hits)

    write = plpy.prepare("INSERT INTO pg_temp.reel_hits SELECT unnest($1)", ["integer[]"])
    for profiles in parts:
        is_test = profiles.arrays["held_out"] != MISSING
        columns = catalogue.columns(profiles.arrays["held_out"][is_test])
        tests = Lists(profiles.count(is_test), columns, columns).matrix(catalogue.width)
        work = partial(hits_of, profiles.ratings(job.half_life), tests)
        for hits in job.run(work, split(np.diff(tests.indptr), 1000)):
            write.execute([catalogue.keys[hits].tolist()])
    return True
