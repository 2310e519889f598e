SELECT reel_core.register_model('trending', false, 'popular', 'Trending now');
SELECT reel_core.define_parameter('trending', 'half_life', 'interval', '"3 days"',
    'The time in which a rating loses half its weight');
