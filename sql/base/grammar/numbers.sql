-- Null unless the text is a plain number of at least zero. One failed cast would end a whole batch.
CREATE OR REPLACE FUNCTION reel_core.to_number(value text) RETURNS numeric
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN value ~ ('^[+]?(?:[0-9]{1,20}(?:[.][0-9]{0,40})?|[.][0-9]{1,40})'
            '(?:[eE][+-]?[0-9]{1,2})?$') THEN round(value::numeric, 9)
    END
$$;
