-- A scorecard's points for each bin of each column. A seen value in none of its bins gets 0.
-- Rule 0 holds the base score, and rules with a length above 1 test several columns.
SELECT c.column_name, r.conditions, r.label, r.points, r.support
FROM rct_rules AS r
JOIN rct_conditions AS c ON c.part = 'rules' AND c.part_id = r.rule_id
WHERE r.length = 1
ORDER BY r.rule_id, r.label;
