-- The rules that predict one label, with the share of that label's rows that each one catches.
WITH wanted AS (SELECT 'invertebrate' AS label)  -- put your label here
SELECT
  r.rule_id,
  r.conditions,
  r.support,
  r.confidence,
  1e0 * caught.row_count / total.row_count AS share_of_label
FROM wanted
JOIN rct_rules AS r ON r.label = wanted.label
JOIN rct_counts AS caught ON caught.node_id = r.rule_id AND caught.label = r.label
JOIN rct_counts AS total ON total.label = r.label
JOIN rct_nodes AS root ON root.node_id = total.node_id AND root.parent_id IS NULL
ORDER BY r.rule_id;
