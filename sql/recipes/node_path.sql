-- The path from the root to a node: its intent, one condition a row.
-- In walk order a node's ancestor is the last node of that depth before it, so no recursion is needed.
WITH wanted AS (SELECT 3 AS node_id),  -- put a node_id or rule_id here
steps AS (
  SELECT MAX(above.walk_order) AS walk_order
  FROM wanted
  JOIN rct_nodes AS n ON n.node_id = wanted.node_id
  JOIN rct_nodes AS above ON above.walk_order <= n.walk_order AND above.depth <= n.depth
  GROUP BY above.depth
)
SELECT n.depth, n.node_id, n.condition, n.label, n.support, n.confidence
FROM steps
JOIN rct_nodes AS n ON n.walk_order = steps.walk_order
ORDER BY n.depth;
