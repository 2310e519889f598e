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
