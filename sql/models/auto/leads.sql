-- A lead is a few titles that a request's moment favours, each by a `say` from 0 up: the time
-- slot's, those of stated preferences, and new ones.

CREATE OR REPLACE FUNCTION reel_core.leads_of(
    caller reel_core.caller, params jsonb, is_ranked boolean, at timestamptz,
    OUT leads reel_core.component[]
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    content_version constant integer := (reel_core.content_model(caller)).version;
    slot reel_core.component;
    list reel_core.candidates;
BEGIN
    leads := ARRAY[]::reel_core.component[];
    IF NOT is_ranked OR params #> '{weights, slot}' > '0' THEN
        slot := reel_core.slot_component(reel_core.serving(caller, 'item_knn'), caller.profile,
            reel_core.slot_bit(at, caller.clock), (params ->> 'slot_weight')::float8);
        leads := leads || CASE WHEN slot.weight > 0 THEN ARRAY[slot] END;
    END IF;
    IF content_version IS NOT NULL AND (caller.profile).item_keys IS NOT NULL THEN
        list := reel_core.new_items_for(content_version, caller.profile);
        -- A batch of releases gets two places in a list, not all of them.
        IF list.item_keys IS NOT NULL THEN
            leads := leads || ('new', (params ->> 'new_item_weight')::float8,
                list.item_keys[:2], list.scores[:2])::reel_core.component;
        END IF;
    END IF;
    IF caller.liked_terms <> '{}' THEN
        leads := leads || reel_core.preferred_items(caller.liked_terms,
            (caller.versions ->> 'popular')::integer, (params ->> 'preference_weight')::float8);
    END IF;
END
$$;

-- As a feature of the ranker, a lead is ln(1 + lead_scale * say).
CREATE OR REPLACE FUNCTION reel_core.lead_scale() RETURNS float8
LANGUAGE sql IMMUTABLE AS $$ SELECT 16::float8 $$;

-- Raises a lead's titles, which the list has: by the fitted weight of its feature, and at least by
-- their say times the `best` score. The ranker's slot has only the first. A title whose score more
-- than doubles, or that has none, takes the lead's source.
CREATE OR REPLACE FUNCTION reel_core.lean(
    INOUT list reel_core.ranked_list, lead reel_core.component, best real, weights jsonb,
    model text
) LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    source constant text :=
        coalesce(model, CASE lead.source WHEN 'slot' THEN 'item_knn' ELSE lead.source END);
    fitted constant float8 := coalesce((weights ->> lead.source)::float8, 0);
    assured constant float8 :=
        CASE WHEN lead.source = 'slot' AND list.taste IS NOT NULL THEN 0 ELSE best END;
    scores real[] := list.scores;
    sources text[] := list.sources;
    place integer;
    say float8;
    raised real;
BEGIN
    FOR entry IN 1..coalesce(cardinality(lead.item_keys), 0) LOOP
        place := array_position(list.item_keys, lead.item_keys[entry]);
        say := lead.weight * lead.scores[entry];
        raised := least(1e20, greatest(scores[place] + assured * say,
            scores[place] * exp(least(40, fitted * ln(1 + reel_core.lead_scale() * say)))));
        IF (raised / 2 > scores[place] AND sources[place] <> source) OR sources[place] IS NULL THEN
            sources[place] := source;
            IF reel_core.because_key(list, place) IS NOT NULL THEN
                list.because_keys :=
                    overlay(list.because_keys PLACING int4send(-1) FROM 4 * place - 3);
            END IF;
        END IF;
        scores[place] := raised;
    END LOOP;
    list.scores := scores;
    list.sources := sources;
END
$$;
