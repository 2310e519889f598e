SELECT reel_core.register_model('item_knn', 'votes', '{item_knn_build}', '{trending, popular}',
    'Watched by viewers with similar taste', quick_variants => 4,
    variants => '[{}, {"beta": 0.7, "gamma": 0.3}, {"k": 300, "shrink": 50},
        {"alpha": 0.7, "beta": 0, "gamma": 0.3, "shrink": 0, "shares": true},
        {"k": 10}, {"k": 50}, {"k": 200}]');
SELECT reel_core.define_parameter('item_knn', 'k', 'integer', '100',
    'Neighbours that each item keeps', 1, 100000);
SELECT reel_core.define_parameter('item_knn', 'beta', 'number', '0.5',
    'Exponent of the watched item''s audience', 0, 2);
SELECT reel_core.define_parameter('item_knn', 'gamma', 'number', '0.5',
    'Exponent of the candidate''s audience; higher favours the long tail', 0, 2);
SELECT reel_core.define_parameter('item_knn', 'alpha', 'number', '0',
    'A user''s co-views weigh 1 over their number of titles to this power', 0, 2);
SELECT reel_core.define_parameter('item_knn', 'shrink', 'number', '10',
    'Damps similarities that rest on few viewers', 0, 1000000);
SELECT reel_core.define_parameter('item_knn', 'threshold', 'number', '0',
    'Only similarities above this are kept', 0, 1000000);
SELECT reel_core.define_parameter('item_knn', 'normalise', 'boolean', 'false',
    'Divide a candidate''s score by the sum of its kept similarities');
SELECT reel_core.define_parameter('item_knn', 'shares', 'boolean', 'false',
    'Candidates choose among each watched item''s k best, scaled to sum to 1');
SELECT reel_core.define_parameter('item_knn', 'max_history', 'integer', '500',
    'Only this many of a user''s newest positive ratings form pairs', 2, 100000);
SELECT reel_core.register_feature('item_knn', 0.3, 'watched by viewers with similar taste');
