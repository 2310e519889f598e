SELECT reel_core.register_scorer('pairs', is_personal => true);
SELECT reel_core.register_model('realtime', 'pairs', '{}', '{lsa, trending, popular}',
    'Watched by viewers of the same clips', learns_from => 'ticks',
    request_params => '{recent_views, trend_weight}');
SELECT reel_core.add_listener('ratings', 'follow_ratings');
SELECT reel_core.add_listener('lost_users', 'drop_feedback');
SELECT reel_core.define_parameter('realtime', 'kinds', 'kinds', '["clip"]',
    'The kinds of item that it covers');
SELECT reel_core.define_parameter('realtime', 'feedback_lifetime', 'lifetime', '"3 days"',
    'How long a view counts; null for ever');
SELECT reel_core.define_parameter('realtime', 'item_lifetime', 'lifetime', 'null',
    'How long an item counts, from its availability or else its first event');
SELECT reel_core.define_parameter('realtime', 'user_lifetime', 'lifetime', 'null',
    'How long a user''s views count after their newest rating');
SELECT reel_core.define_parameter('realtime', 'half_life', 'optional interval', '"2 hours"',
    'The time in which a view loses half its weight; null for no fading');
SELECT reel_core.define_parameter('realtime', 'max_history', 'integer', '30',
    'Only this many of a user''s newest living views count', 2, 500);
SELECT reel_core.define_parameter('realtime', 'recent_views', 'integer', '5',
    'A recommendation builds on this many of the user''s newest living views', 1, 50);
SELECT reel_core.define_parameter('realtime', 'trend_weight', 'number', '0.3',
    'What the most watched item adds to its score, where a sure co-view adds 1', 0, 1000);
