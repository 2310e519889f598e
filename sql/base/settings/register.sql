SELECT reel_core.define_parameter('operator', 'timezone', 'zone', 'null',
    'Zone of the time slots (UTC while unset), and of times that come without an offset');
SELECT reel_core.define_parameter('operator', 'slots', 'slots',
    '{"morning": "06:00", "afternoon": "12:00", "evening": "18:00", "night": "23:00"}',
    'The time slots and when each starts');
SELECT reel_core.define_parameter('operator', 'language', 'language', '"en"',
    'Of the title and synopsis of an item that names none');
SELECT reel_core.define_parameter('operator', 'worker', 'boolean', 'true',
    'Whether auto asks `pgreel worker` for the models that need it');
SELECT reel_core.define_parameter('operator', 'list_length', 'integer', '50',
    'Candidates precomputed for each user', 1, 200);
SELECT reel_core.define_parameter('operator', 'fast_path', 'boolean', 'true',
    'Build with PL/Python where the server has it');
SELECT reel_core.define_parameter('operator', 'memory_mb', 'integer', '1024',
    'Memory for a PL/Python step, which otherwise runs in SQL, and for a factorisation', 1,
    1000000);
SELECT reel_core.define_parameter('operator', 'threads', 'integer', '2',
    'Threads of a PL/Python step, and processes that score in SQL', 1, 64);
SELECT reel_core.define_parameter('operator', 'require_opt_in', 'boolean', 'false',
    'Store and personalise only for users who have opted in');
SELECT reel_core.define_parameter('operator', 'event_retention', 'retention', 'null',
    'Upkeep deletes older events; their ratings stay');
SELECT reel_core.define_parameter('operator', 'impression_retention', 'retention', 'null',
    'Upkeep deletes older impressions');
SELECT reel_core.define_parameter('operator', 'guide_retention', 'retention', '"90 days"',
    'Upkeep deletes older programmes that only the guide knows, and nobody has watched');
SELECT reel_core.define_parameter('operator', 'resume_lifetime', 'interval', '"60 days"',
    'A title leaves continue watching once the household has watched other things for this long');
