SELECT reel_core.register_model('popular', false, NULL, 'Popular with viewers');
