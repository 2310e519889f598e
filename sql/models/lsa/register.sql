SELECT reel_core.register_model('lsa', 'vectors',
    '{lsa_weigh_terms, factorise, lsa_find_new_items}',
    '{trending, popular}', 'Close to your taste', learns_from => 'content',
    variants => '[{}, {"factors": 50}, {"actor_weight": 1.5, "director_weight": 2},
        {"synopsis_weight": 4, "title_weight": 1.5}, {"genre_weight": 0.4, "year_weight": 1}]');
SELECT reel_core.add_listener('items', 'project_changes');
SELECT reel_core.add_listener('airings', 'project_programmes');
SELECT reel_core.define_parameter('lsa', 'factors', 'integer', '200',
    'The rank; at most that of the matrix', 1, 1000);
SELECT reel_core.define_parameter('lsa', 'shrink', 'number', '1',
    'Damps the scores of items and users about which little is known', 0, 1000000);
SELECT reel_core.define_parameter('lsa', 'preference_weight', 'number', '1',
    'The say of stated preferences, where the whole history has 1', 0, 1000);

SELECT reel_core.define_parameter('lsa', field || '_weight', 'number', to_jsonb(weight),
    CASE field WHEN 'synopsis' THEN 'The weight of the synopsis as a whole'
        ELSE 'The weight of each term of the field ' || field END, 0, 1000)
FROM (VALUES
    ('title', 0.7), ('synopsis', 2), ('genre', 1), ('actor', 0.8), ('director', 1),
    ('producer', 0.5), ('studio', 0.5), ('country', 0.4), ('year', 0.3), ('language', 0.2),
    ('runtime', 0.3), ('channel', 0.3), ('hour', 0.2)
) AS fields (field, weight);
