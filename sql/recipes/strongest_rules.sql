-- The ten strongest rules. A rule's id is its rank: more rows first, then fewer conditions.
SELECT rule_id, conditions, label, support, confidence
FROM rct_rules
ORDER BY rule_id
LIMIT 10;
