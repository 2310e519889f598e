-- What the columns of the public result types mean. Types that extend another share its comments.
DO $$
DECLARE
    lists constant text := '{recommendation, tile, home_tile}';
    tiles constant text := '{tile, home_tile}';
    receipts constant text := '{receipt, guide_receipt}';
    statement text;
BEGIN
    FOR statement IN
        SELECT format('COMMENT ON COLUMN reel.%I.%I IS %L', unnest(types::text[]), name, meaning)
        FROM (VALUES
            (lists, 'rank', 'The order, from 1'),
            (lists, 'item_id', 'The item'),
            (lists, 'title', 'Its title'),
            (lists, 'score', 'Comparable only within one source'),
            (lists, 'source', 'The model that gave the row'),
            (lists, 'reason', 'A sentence for the viewer'),
            (lists, 'because_item_id', 'The item that the reason names'),
            (lists, 'promoted', 'Whether a rule has pinned or boosted it'),
            (tiles, 'series_id', 'An episode''s series'),
            (tiles, 'position', 'Where to resume, in seconds'),
            (tiles, 'channel_id', 'Where it is on'),
            (tiles, 'starts_at', 'The airing''s start'),
            (tiles, 'ends_at', 'The airing''s end'),
            ('{home_tile}', 'row_name', 'The row''s name in reel.home_rows'),
            ('{home_tile}', 'row_title', 'Its heading'),
            ('{home_tile}', 'row_rank', 'Its place on the screen'),
            (receipts, 'stored', 'Records that were new or changed'),
            (receipts, 'unchanged', 'Records that were known already'),
            (receipts, 'refused', 'Records that were not stored'),
            (receipts, 'refusals', 'Their lines and causes'),
            ('{guide_receipt}', 'removed', 'Old airings that the new ones displaced'),
            ('{guide_receipt}', 'mended', 'Counts of airings that were mended, by fault'),
            ('{guide_receipt}', 'skipped', 'Counts of airings that were left out, by fault'),
            ('{guide_receipt}', 'unknown_labels', 'Age labels that count as 18, being unknown'),
            ('{verdict}', 'shown', 'Whether the item is in the list'),
            ('{verdict}', 'rank', 'Its rank there, or else in a list of 1000'),
            ('{verdict}', 'source', 'The model that gave it'),
            ('{verdict}', 'causes', 'Its reason, or what keeps it out, and the rules that apply'),
            ('{recall_row}', 'period', 'The time after a recommendation'),
            ('{recall_row}', 'segment', 'The titles, by popularity'),
            ('{recall_row}', 'views', 'Views within the period after any recommendation'),
            ('{recall_row}', 'successes', 'Those whose title was recommended in it'),
            ('{recall_row}', 'recall', 'Successes over views'),
            ('{recall_row}', 'share_of_successes', 'The segment''s share of all successes'),
            ('{funnel_row}', 'row_name', 'The route, or the row of the home screen'),
            ('{funnel_row}', 'position', 'The place in the list, from 1'),
            ('{funnel_row}', 'model', 'The tile''s source: what really gave it, so never auto'),
            ('{funnel_row}', 'served', 'Tiles'),
            ('{funnel_row}', 'played', 'Those that led to a view within the period'),
            ('{funnel_row}', 'finished', 'Those whose view was finished'),
            ('{arm_result}', 'arm', 'The arm'),
            ('{arm_result}', 'households', 'Those that were served a list in it'),
            ('{arm_result}', 'metric', 'views per household, or conversion'),
            ('{arm_result}', 'value', 'The arm''s value'),
            ('{arm_result}', 'low', 'The lower end of its interval'),
            ('{arm_result}', 'high', 'The upper end'),
            ('{arm_result}', 'difference', 'From the holdout, or else the first arm'),
            ('{arm_result}', 'difference_low', 'The lower end of its interval'),
            ('{arm_result}', 'difference_high', 'The upper end'),
            ('{arm_result}', 'warning', 'Set for an uneven split or a small arm'),
            ('{audience_row}', 'rank', 'The order, from 1'),
            ('{audience_row}', 'user_id', 'The household'),
            ('{audience_row}', 'score', 'How well its ratings fit the title'),
            ('{audience_row}', 'source', 'What relates its titles to this one')
        ) AS meanings (types, name, meaning)
    LOOP
        EXECUTE statement;
    END LOOP;
END
$$;
