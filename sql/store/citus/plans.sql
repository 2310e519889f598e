-- These take their callers' generic plans, which Citus cannot make.
ALTER FUNCTION reel_core.append_impressions SET plan_cache_mode = auto;
ALTER FUNCTION reel_core.count_events SET plan_cache_mode = auto;
ALTER FUNCTION reel_core.drop_profiles SET plan_cache_mode = auto;
ALTER FUNCTION reel_core.erase_rows SET plan_cache_mode = auto;
ALTER FUNCTION reel_core.first_event_at SET plan_cache_mode = auto;
ALTER FUNCTION reel_core.live_views_in SET plan_cache_mode = auto;
ALTER FUNCTION reel_core.queue_history SET plan_cache_mode = auto;
ALTER FUNCTION reel_core.queue_stale_items SET plan_cache_mode = auto;
ALTER FUNCTION reel_core.queue_stale_spans SET plan_cache_mode = auto;
ALTER FUNCTION reel_core.sittings_of SET plan_cache_mode = auto;
ALTER FUNCTION reel_core.stays SET plan_cache_mode = auto;
ALTER FUNCTION reel_core.take_pending SET plan_cache_mode = auto;
ALTER FUNCTION reel_core.write_profiles SET plan_cache_mode = auto;
ALTER FUNCTION reel_core.write_top_lists SET plan_cache_mode = auto;
