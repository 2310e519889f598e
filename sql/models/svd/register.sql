SELECT reel_core.register_model('svd', 'vectors', '{factorise}', '{trending, popular}',
    'Watched by viewers with similar taste',
    variants => '[{}, {"factors": 5}, {"factors": 15}, {"factors": 200}]', quick_variants => 1);
SELECT reel_core.define_parameter('svd', 'factors', 'integer', '50',
    'The rank; at most that of the matrix', 1, 1000);
