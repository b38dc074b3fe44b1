-- Each label's lower approximation (rows that certainly have it) and upper (rows that may have it).
SELECT
  c.label,
  SUM(CASE WHEN n.region = 'positive' THEN n.support ELSE 0 END) AS lower_rows,
  SUM(c.row_count) AS actual_rows,
  SUM(n.support) AS upper_rows
FROM rct_nodes AS n
JOIN rct_counts AS c ON c.node_id = n.node_id
WHERE n.is_leaf
GROUP BY c.label
ORDER BY c.label;
