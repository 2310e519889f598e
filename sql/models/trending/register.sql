SELECT reel_core.register_model('trending', 'chart', '{trending_build}', '{popular}',
    'Trending now',
    '[{}, {"half_life": "1 day"}, {"half_life": "2 days"}, {"half_life": "7 days"},
      {"half_life": "30 days"}, {"half_life": "6 hours"}]', 5);
SELECT reel_core.define_parameter('trending', 'half_life', 'interval', '"3 days"',
    'The time in which a rating loses half its weight');
