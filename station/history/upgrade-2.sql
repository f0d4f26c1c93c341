-- From format 1, which did not list a roll under its second side. No revision is touched.
ALTER TABLE rolls ADD COLUMN opponent TEXT;
UPDATE rolls SET opponent = json_extract(json, '$.opponent')
FROM revisions
WHERE revisions.sequence = rolls.sequence AND json NOT LIKE '%"opponent":null%' AND json_valid(json);
CREATE INDEX rolls_by_opponent ON rolls (opponent) WHERE opponent IS NOT NULL;
INSERT INTO labels SELECT 'player', opponent, COUNT(*) FROM rolls WHERE opponent IS NOT NULL GROUP BY opponent
ON CONFLICT DO UPDATE SET rolls = rolls + excluded.rolls;
