SELECT reel_core.register_model(
    'auto', NULL, '{write_signals}', '{item_knn, lsa, trending, popular}', '',
    learns_from => 'models');
SELECT reel_core.define_parameter('auto', 'weights', 'weights', '{"item_knn": 1}',
    'Of the ranker''s features; or of models alone, for a plain blend');
SELECT reel_core.define_parameter('auto', 'slot_weight', 'number', '3',
    'How far a list leans to what the box watches in this time slot', 0, 1000);
SELECT reel_core.define_parameter('auto', 'preference_weight', 'number', '1.5',
    'The say of stated preferences, where all the models together have 1', 0, 1000);
SELECT reel_core.define_parameter('auto', 'new_item_weight', 'number', '0.7',
    'The say of a new item that is just like a favourite, likewise', 0, 1000);

SELECT reel_core.register_feature('today', 0.5, 'that many began in the last day or two',
    'that few began in the last day or two', 'ln(of_day + 0.3)', for_newcomers => 0.7);
SELECT reel_core.register_feature('lately', 0.4, 'that many began in the last weeks',
    'that have only just caught on', 'ln(of_weeks + 0.3)', for_newcomers => 0.3);
SELECT reel_core.register_feature('age', -0.3, 'that have been watched for long', 'that are new',
    'ln(1 + days)');
SELECT reel_core.register_feature('popularity', 0, 'that many have watched',
    'that are not among the most watched of all time', 'ln(1 + viewers)', for_newcomers => 0.1);
SELECT reel_core.register_feature('today_by_use', 0,
    'that are trending, above all for heavy viewers',
    'that are trending, above all for light viewers',
    'ln(of_day + 0.3)', times => 'use');
SELECT reel_core.register_feature('popularity_by_use', 0,
    'that are popular, above all for heavy viewers',
    'that are popular, above all for light viewers',
    'ln(1 + viewers)', times => 'use');
SELECT reel_core.register_feature('mainstream', 0, 'as popular as the household''s usual ones',
    'more or less popular than the household''s usual ones',
    'ln(1 + viewers)', times => 'mainstream');
SELECT reel_core.register_feature('lateness', 0, 'as new as the household''s usual ones',
    'newer or older than the household''s usual ones',
    'ln(1 + days)', times => 'lateness');
-- These are worked out by the ranker itself.
SELECT reel_core.register_feature('genre', 0.5, 'of the genres that the household watches',
    'of other genres than the household''s');
SELECT reel_core.register_feature('slot', 1, 'like those that the box watches at this time of day');
SELECT reel_core.register_feature('preferences', 0, 'that match stated preferences');

SELECT reel_core.add_listener('coming_ratings', 'follow_trends');
SELECT reel_core.add_listener('ratings', 'note_stale_lists');
