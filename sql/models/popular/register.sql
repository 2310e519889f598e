SELECT reel_core.register_model('popular', 'chart', '{popular_build}', '{}',
    'Popular with viewers', '[{}]', 1);
