-- The top-N table packs its numbers, 4 bytes each, as int4send and float4send give them. PL/Python
-- can hand over bytes as they are, but arrays only as text.

CREATE OR REPLACE FUNCTION reel_core.packed_at(packed bytea, place integer) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$
    SELECT (get_byte(packed, 4 * place - 4) << 24) | (get_byte(packed, 4 * place - 3) << 16)
        | (get_byte(packed, 4 * place - 2) << 8) | get_byte(packed, 4 * place - 1)
$$;

-- The real that has these bits.
CREATE OR REPLACE FUNCTION reel_core.as_real(bits integer) RETURNS real
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN bits & 2139095040 = 0 THEN 0 ELSE (((bits >> 31) | 1)
        * ((bits & 8388607) | 8388608) * 2::float8 ^ (((bits >> 23) & 255) - 150))::real END
$$;

CREATE OR REPLACE FUNCTION reel_core.unpack_list(item_keys bytea, scores bytea)
RETURNS TABLE (place integer, key integer, score real) LANGUAGE sql IMMUTABLE AS $$
    SELECT place, key, reel_core.as_real(bits)
    FROM (
        SELECT place, reel_core.packed_at(keys, place) AS key,
            reel_core.packed_at(reals, place) AS bits
        FROM (SELECT generate_series(1, length(keys) / 4) AS place, keys, reals
              -- A long list is stored compressed.
              FROM (SELECT item_keys || '' AS keys, scores || '' AS reals OFFSET 0) plain) places
        OFFSET 0) words
$$;

CREATE OR REPLACE FUNCTION reel_core.pack_list(
    list reel_core.candidates, OUT item_keys bytea, OUT scores bytea
) RETURNS SETOF record LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(string_agg(int4send(key), ''), ''),
        coalesce(string_agg(float4send(score), ''), '')
    FROM (SELECT unnest(list.item_keys) AS key, unnest(list.scores) AS score) entries
$$;
