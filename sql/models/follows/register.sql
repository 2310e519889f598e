SELECT reel_core.register_scorer('sequence', is_personal => true, engines => '{plpython}');
SELECT reel_core.register_model('follows', 'sequence', '{follows_build}',
    '{item_knn, trending, popular}', 'What others watched next', learns_from => 'dated ratings',
    variants => '[{}, {"shrink": 50}, {"max_lag": 10}]', quick_variants => 1);
SELECT reel_core.define_parameter('follows', 'k', 'integer', '200',
    'Followers that each item keeps', 1, 100000);
SELECT reel_core.define_parameter('follows', 'shrink', 'number', '5',
    'Damps similarities that rest on few viewers', 0, 1000000);
SELECT reel_core.define_parameter('follows', 'max_lag', 'integer', '28',
    'Two titles count together if a user began at most this many from one to the other', 1, 100);
SELECT reel_core.define_parameter('follows', 'recent_views', 'integer', '30',
    'A list builds on this many of the titles that the user began last', 1, 100);
SELECT reel_core.register_feature('follows', 0.9,
    'that others watched next after the household''s latest', scale => 200);
