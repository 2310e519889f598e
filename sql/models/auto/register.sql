SELECT reel_core.register_model(
    'auto', NULL, '{}', '{item_knn, lsa, trending, popular}', '', learns_from => 'models');
SELECT reel_core.define_parameter('auto', 'weights', 'weights', '{"item_knn": 1}',
    'The models to blend, and the weight of each one''s best candidate');
SELECT reel_core.define_parameter('auto', 'slot_weight', 'number', '3',
    'How far a list leans to what the box watches in this time slot', 0, 1000);
SELECT reel_core.define_parameter('auto', 'preference_weight', 'number', '1.5',
    'The say of stated preferences, where all the models together have 1', 0, 1000);
SELECT reel_core.define_parameter('auto', 'new_item_weight', 'number', '0.7',
    'The say of a new item that is just like a favourite, likewise', 0, 1000);
