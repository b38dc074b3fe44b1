-- The rate in each group of each driver, and how far it lies above that of all rows.
SELECT d.column_name, d.importance, d.condition, d.row_count, d.rate, d.rate - m.rate AS above_all
FROM rct_drivers AS d
CROSS JOIN rct_model AS m
ORDER BY d.group_id;
