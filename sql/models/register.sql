SELECT reel_core.register_scorer('chart', is_personal => false);
SELECT reel_core.register_scorer('votes', is_personal => true, supporters_in => 'neighbours',
    takes_floor => true, engines => '{plpython, citus}');
SELECT reel_core.register_scorer('vectors', is_personal => true, supporters_in => 'similar_lists',
    engines => '{plpython, citus}');
