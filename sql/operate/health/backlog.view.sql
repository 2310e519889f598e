CREATE OR REPLACE VIEW reel.backlog AS
SELECT events, items, now() - least(p.oldest, s.oldest) AS age
FROM (SELECT coalesce(sum(greatest(cardinality(item_keys), 1)), 0) AS events,
          min(queued_at) AS oldest
      FROM reel_core.pending) p,
    (SELECT count(*) AS items, min(queued_at) AS oldest
     FROM (SELECT queued_at FROM reel_core.stale_items
           UNION ALL SELECT queued_at FROM reel_core.stale_spans) changes) s;

COMMENT ON VIEW reel.backlog IS 'What the next tick will turn into ratings: one row';
COMMENT ON COLUMN reel.backlog.events IS 'Events, and ratings to derive again';
COMMENT ON COLUMN reel.backlog.items IS
    'Changed items, and channels'' guides, whose ratings have to be derived again';
COMMENT ON COLUMN reel.backlog.age IS 'How long the oldest has waited; null if none does';
