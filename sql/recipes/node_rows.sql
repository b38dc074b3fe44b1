-- The keys of the training rows in a node or anywhere below it: its extent. It needs fit --key.
-- Without a key, put the node's conditions_sql after WHERE in a query on your own table.
WITH wanted AS (SELECT 3 AS node_id),  -- put a node_id or rule_id here
subtree AS (
  SELECT n.walk_order AS first_node, MIN(later.walk_order) AS first_outside
  FROM wanted
  JOIN rct_nodes AS n ON n.node_id = wanted.node_id
  LEFT JOIN rct_nodes AS later ON later.walk_order > n.walk_order AND later.depth <= n.depth
  GROUP BY n.walk_order
)
SELECT e.row_key, e.node_id AS rule_id
FROM subtree
JOIN rct_nodes AS leaf
  ON leaf.walk_order >= subtree.first_node
  AND (leaf.walk_order < subtree.first_outside OR subtree.first_outside IS NULL)
JOIN rct_extents AS e ON e.node_id = leaf.node_id
ORDER BY e.row_key;
