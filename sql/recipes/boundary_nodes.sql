-- The leaves whose rows disagree, those with the most outvoted rows first.
SELECT n.node_id, r.conditions, n.label, n.support, n.confidence, SUM(c.row_count) AS outvoted
FROM rct_nodes AS n
JOIN rct_rules AS r ON r.rule_id = n.node_id
JOIN rct_counts AS c ON c.node_id = n.node_id AND c.label <> n.label
WHERE n.region = 'boundary'
GROUP BY n.node_id, r.conditions, n.label, n.support, n.confidence
ORDER BY outvoted DESC, n.node_id;
