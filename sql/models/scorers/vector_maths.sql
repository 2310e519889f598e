-- The product of two vectors. Up to 200 dimensions it is spelled out, 25 terms to a step, which is
-- several times as fast as unnest. The planner inlines it.
DO $$
BEGIN
    EXECUTE format(
        $define$
        CREATE OR REPLACE FUNCTION reel_core.dot(a float8[], b real[]) RETURNS float8
        LANGUAGE sql IMMUTABLE AS 'SELECT CASE
            WHEN cardinality(b) %% 25 <> 0 OR cardinality(b) > 200 THEN reel_core.long_dot(a, b)
            ELSE %s END'
        $define$,
        (SELECT string_agg(format('CASE WHEN cardinality(b) > %s THEN %s ELSE 0 END', done,
            (SELECT string_agg(format('a[%1$s] * b[%1$s]', done + place), ' + ')
             FROM generate_series(1, 25) place)), ' + ')
         FROM generate_series(0, 175, 25) done));
END
$$;

CREATE OR REPLACE FUNCTION reel_core.long_dot(a float8[], b real[]) RETURNS float8
LANGUAGE sql IMMUTABLE AS $$
    SELECT sum(x * y) FROM (SELECT unnest(a) AS x, unnest(b) AS y) pairs
$$;

CREATE OR REPLACE FUNCTION reel_core.norm(vector float8[]) RETURNS float8
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (SELECT sqrt(sum(x * x)) FROM (SELECT unnest(vector) AS x) entries);
END
$$;

-- The sum of weight * vector over some items, or some terms; null where the version knows none.
-- A row for each 25 dimensions is twice as fast as a row for each one.
CREATE OR REPLACE FUNCTION reel_core.weighted_sum(
    this_version integer, of_terms boolean, keys integer[], weights float8[]
) RETURNS float8[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN nullif(array_remove(ARRAY(
        SELECT unnest(totals) FROM (
            SELECT ARRAY[
                sum(f[1] * w), sum(f[2] * w), sum(f[3] * w), sum(f[4] * w), sum(f[5] * w),
                sum(f[6] * w), sum(f[7] * w), sum(f[8] * w), sum(f[9] * w), sum(f[10] * w),
                sum(f[11] * w), sum(f[12] * w), sum(f[13] * w), sum(f[14] * w), sum(f[15] * w),
                sum(f[16] * w), sum(f[17] * w), sum(f[18] * w), sum(f[19] * w), sum(f[20] * w),
                sum(f[21] * w), sum(f[22] * w), sum(f[23] * w), sum(f[24] * w), sum(f[25] * w)
            ] AS totals
            FROM (
                SELECT start, factors[start:start + 24] AS f, w
                FROM (SELECT unnest(keys) AS key, unnest(weights) AS w) given, LATERAL (
                    SELECT factors, generate_series(1, cardinality(factors), 25) AS start
                    FROM (
                        SELECT factors FROM reel_core.item_vectors
                        WHERE NOT of_terms AND version = this_version AND item_key = given.key
                        UNION ALL
                        SELECT factors FROM reel_core.term_vectors
                        WHERE of_terms AND version = this_version AND term_key = given.key) found) v
                OFFSET 0) slices
            GROUP BY start ORDER BY start) sums), NULL), '{}');
END
$$;
