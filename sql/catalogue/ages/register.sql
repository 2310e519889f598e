SELECT reel_core.define_age_labels();
