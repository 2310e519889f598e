-- The layers above fill these again.
DELETE FROM reel_core.listeners;
DELETE FROM reel_core.scorers;
DELETE FROM reel_core.features;
