SELECT reel_core.register_model('ease', 'votes', '{factorise}', '{item_knn, trending, popular}',
    'Watched by viewers with similar taste', quick_variants => 2,
    variants => '[{}, {"lambda": 600}, {"lambda": 40}, {"lambda": 2500}]');
SELECT reel_core.define_parameter('ease', 'lambda', 'number', '150',
    'Regularisation; more viewers want more', 1, 100000000);
SELECT reel_core.define_parameter('ease', 'k', 'integer', '200',
    'Weights that each watched item keeps, the largest of either sign', 1, 10000);
SELECT reel_core.define_parameter('ease', 'max_items', 'integer', '12000',
    'It covers this many of the most watched items, or as many as fit memory_mb', 1, 46000);
SELECT reel_core.define_parameter('ease', 'max_history', 'integer', '500',
    'Only this many of a user''s newest positive ratings form pairs', 2, 100000);
