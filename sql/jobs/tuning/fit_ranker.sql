-- The ranker gives each candidate of a case the chance exp(b.x) / sum(exp(b.x)). Fitting maximises
-- the weighted log-likelihood of the watched ones, less half the squared distance from the priors.
-- That is concave, so Newton's method finds the one best b.

-- That likelihood at b, its gradient, and its negated Hessian row by row, in one pass.
CREATE OR REPLACE FUNCTION reel_core.likelihood_terms(
    studies integer[], b float8[], OUT likelihood float8, OUT gradient float8[],
    OUT hessian float8[]
) LANGUAGE plpgsql STABLE SET jit = off SET work_mem = '64MB' AS $$
DECLARE
    d constant integer := cardinality(b);
BEGIN
    EXECUTE format($sql$
        SELECT sum(wz - w * ln(e)), ARRAY[%s], ARRAY[%s]
        FROM (
            SELECT sum(weight) AS w, sum(weight * z) AS wz, sum(e) AS e, %s, %s
            FROM (SELECT *, exp(z) AS e FROM (
                SELECT *, least(100, greatest(-100, %s)) AS z FROM (
                    SELECT study_id, case_id, weight, %s FROM reel_core.ranker_examples
                    WHERE study_id = ANY ($1) OFFSET 0) spread OFFSET 0) scored OFFSET 0) rated
            GROUP BY study_id, case_id) cases$sql$,
        reel_core.for_each('sum(w%1$s - w * m%1$s / e)', d, ', '),
        (SELECT string_agg(format('sum(w * (s%1$s_%2$s / e - m%1$s / e * (m%2$s / e)))',
            least(i, j), greatest(i, j)), ', ' ORDER BY i, j)
         FROM generate_series(1, d) i, generate_series(1, d) j),
        reel_core.for_each('sum(weight * x%1$s) AS w%1$s, sum(e * x%1$s) AS m%1$s', d, ', '),
        (SELECT string_agg(format('sum(e * x%1$s * x%2$s) AS s%1$s_%2$s', i, j), ', ')
         FROM generate_series(1, d) i, generate_series(i, d) j),
        reel_core.for_each('$2[%1$s] * x%1$s', d, ' + '),
        reel_core.for_each('features[%1$s]::float8 AS x%1$s', d, ', '))
    INTO likelihood, gradient, hessian USING studies, b;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.for_each(pattern text, last integer, separator text)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT string_agg(format(pattern, i), separator ORDER BY i) FROM generate_series(1, last) i
$$;

-- The x of A x = y, by Gauss and Jordan. A is positive definite, and comes row by row.
CREATE OR REPLACE FUNCTION reel_core.solve(a float8[], y float8[]) RETURNS float8[]
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    d constant integer := cardinality(y);
    factor float8;
BEGIN
    FOR pivot IN 1..d LOOP
        FOR i IN 1..d LOOP
            factor := a[(i - 1) * d + pivot] / a[(pivot - 1) * d + pivot];
            CONTINUE WHEN i = pivot OR abs(factor) < 1e-30;
            FOR j IN 1..d LOOP
                a[(i - 1) * d + j] := a[(i - 1) * d + j] - factor * a[(pivot - 1) * d + j];
            END LOOP;
            y[i] := y[i] - factor * y[pivot];
        END LOOP;
    END LOOP;
    RETURN ARRAY(SELECT y[i] / a[(i - 1) * d + i] FROM generate_series(1, d) i);
END
$$;

-- Newton's method from b, with each weight's own pull to its prior. A step that makes things worse
-- is halved. `spread` is how far each feature differs among the likely candidates of a case.
CREATE OR REPLACE FUNCTION reel_core.maximise_likelihood(
    studies integer[], priors float8[], pulls float8[], INOUT b float8[], OUT spread float8[]
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    d constant integer := cardinality(b);
    step float8[] := array_fill(0::float8, ARRAY[d]);
    reached float8 := '-Infinity'::float8;
    tried float8[];
    terms record;
BEGIN
    FOR attempt IN 1..30 LOOP
        tried := ARRAY(SELECT unnest(b) + unnest(step));
        terms := reel_core.likelihood_terms(studies, tried);
        EXIT WHEN terms.likelihood IS NULL;  -- no candidate was ever watched
        terms.likelihood := terms.likelihood - (
            SELECT sum(pull * (weight - prior) ^ 2) / 2
            FROM unnest(tried, priors, pulls) AS w (weight, prior, pull));
        IF terms.likelihood < reached THEN
            step := ARRAY(SELECT unnest(step) / 2);
        ELSE
            b := tried;
            reached := terms.likelihood;
            FOR i IN 1..d LOOP
                spread[i] := sqrt(greatest(terms.hessian[(i - 1) * d + i], 0));
                terms.gradient[i] := terms.gradient[i] - pulls[i] * (b[i] - priors[i]);
                terms.hessian[(i - 1) * d + i] := terms.hessian[(i - 1) * d + i] + pulls[i];
            END LOOP;
            step := reel_core.solve(terms.hessian, terms.gradient);
        END IF;
        EXIT WHEN (SELECT max(abs(change)) FROM unnest(step) change) < 0.005;
    END LOOP;
END
$$;

-- Fits the weights of these priors' features to the studies' examples, and says what they mean. A
-- list cannot count against its titles, and costs time. So one is left out if its weight would be
-- below 0, or if the examples have much to say about it and show next to no effect.
CREATE OR REPLACE FUNCTION reel_core.fit_ranker(
    studies integer[], prior_weights jsonb, OUT weights jsonb, OUT lesson text
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    names constant text[] := ARRAY(SELECT jsonb_object_keys(prior_weights) COLLATE "C" ORDER BY 1);
    own constant text[] := ARRAY(SELECT feature FROM reel_core.features WHERE or_else IS NOT NULL);
    priors float8[] := ARRAY(SELECT (prior_weights ->> name)::float8 FROM unnest(names) name);
    pulls float8[] := array_fill(1::float8, ARRAY[cardinality(names)]);
    b float8[] := priors;
    spread float8[];
    worst integer;
BEGIN
    LOOP
        SELECT m.b, m.spread INTO b, spread
        FROM reel_core.maximise_likelihood(studies, priors, pulls, b) m;
        SELECT place INTO worst FROM generate_subscripts(b, 1) place
        WHERE names[place] <> ALL (own) AND pulls[place] = 1
            AND (b[place] < -0.005 OR (spread[place] > 3 AND b[place] * spread[place] < greatest(
                2, (SELECT max(abs(x) * width) / 10 FROM unnest(b, spread) AS f (x, width)))))
        ORDER BY b[place] * spread[place] LIMIT 1;
        EXIT WHEN NOT FOUND;
        b[worst] := 0;
        priors[worst] := 0;
        pulls[worst] := 1e9;
    END LOOP;
    SELECT jsonb_object_agg(name, weight) FILTER (WHERE weight <> 0 OR name = ANY (own)),
        array_to_string((array_agg(CASE WHEN weight < 0 THEN or_else
            ELSE coalesce(favours, 'that the model ' || name || ' suggests') END
            ORDER BY abs(weight) * width DESC) FILTER (WHERE abs(weight) * width > widest / 10)
        )[:6], '; ')
    INTO weights, lesson
    FROM (SELECT name, round(fitted::numeric, 2) AS weight, width,
              max(abs(fitted) * width) OVER () AS widest
          FROM unnest(names, b, spread) AS f (name, fitted, width)) learned
    LEFT JOIN reel_core.features ON feature = name;
END
$$;
