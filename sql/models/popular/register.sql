SELECT reel_core.register_model('popular', 'chart', '{write_chart}', '{}',
    'Popular with viewers', variants => '[{}]', quick_variants => 1);
