SELECT reel_core.register_model('trending', 'chart', '{write_chart, write_channel_chart}',
    '{popular}', 'Trending now', learns_from => 'dated ratings', quick_variants => 5,
    variants => '[{}, {"half_life": "1 day"}, {"half_life": "2 days"}, {"half_life": "7 days"},
        {"half_life": "30 days"}, {"half_life": "6 hours"}]');
SELECT reel_core.define_parameter('trending', 'half_life', 'interval', '"3 days"',
    'The time in which a rating loses half its weight');
