-- A model in format version 1, and rows with the answers that it gave when it was written.
-- Every release must open it and give the same answers. Add a file for a new version; never edit this one.

CREATE TABLE examples (plan VARCHAR, member BOOLEAN, spent DOUBLE, since DATE, prediction BIGINT, rule_id BIGINT, confidence DOUBLE, status VARCHAR);
INSERT INTO examples VALUES
  ('A1', FALSE, '0.3', '2024-02-17', 3, 6, '1.0', 'certain'),
  (NULL, FALSE, '0.1', '2024-03-18', 1, 2, '0.9895833333333334', 'vote'),
  ('01', FALSE, '1.4', '2024-02-03', 1, 2, '0.9895833333333334', 'vote'),
  ('A1', TRUE, '2.1', '2024-03-01', 3, 5, '1.0', 'certain'),
  (NULL, TRUE, '2.6', '2024-01-20', 2, 1, '1.0', 'certain'),
  ('A1', FALSE, '2.6', '2024-03-07', 3, 6, '1.0', 'certain'),
  (NULL, FALSE, '2.0', '2024-01-09', 2, 1, '1.0', 'certain'),
  ('A1', FALSE, '1.7', '2024-01-06', 1, 8, '1.0', 'certain'),
  ('it''s', FALSE, '2.5', '2024-02-04', 1, 3, '0.9811320754716981', 'vote'),
  (NULL, FALSE, '2.8', '2024-02-19', 2, 1, '1.0', 'certain'),
  (NULL, TRUE, '2.4', '2024-03-14', 2, 1, '1.0', 'certain'),
  (NULL, FALSE, '0.3', '2024-02-16', 1, 2, '0.9895833333333334', 'vote'),
  ('01', TRUE, '1.4', '2024-01-28', 1, 2, '0.9895833333333334', 'vote'),
  ('it''s', FALSE, '1.2', '2024-03-21', 1, 3, '0.9811320754716981', 'vote'),
  ('B2', FALSE, '0.3', '2024-02-17', 1, NULL, '0.4675', 'fallback'),
  ('01', FALSE, '1.45', '2024-03-18', 1, 2, '0.9895833333333334', 'vote'),
  ('01', FALSE, 'nan', '2024-03-18', 2, 1, '1.0', 'certain'),
  ('A1', FALSE, '0.1', NULL, 3, NULL, '0.5952380952380952', 'fallback'),
  ('it''s', NULL, '0.1', '2024-03-18', 1, NULL, '0.5', 'fallback');

CREATE TABLE rct_bins (column_name VARCHAR, bin BIGINT, low DOUBLE, high DOUBLE, low_text VARCHAR, high_text VARCHAR);
INSERT INTO rct_bins VALUES
  ('spent', 1, NULL, '1.45', NULL, '1.45'),
  ('spent', 2, '1.45', NULL, '1.45', NULL),
  ('since', 1, NULL, '1707523200.0', NULL, '2024-02-10'),
  ('since', 2, '1707523200.0', NULL, '2024-02-10', NULL);

CREATE TABLE rct_columns (level BIGINT, column_name VARCHAR, kind VARCHAR, value_type VARCHAR, is_needed BOOLEAN, dependency DOUBLE, accuracy DOUBLE, granules BIGINT);
INSERT INTO rct_columns VALUES
  (1, 'plan', 'nominal', 'text', TRUE, '0.0', '0.53', 4),
  (2, 'member', 'nominal', 'boolean', TRUE, '0.0', '0.675', 8),
  (3, 'spent', 'number', 'number', TRUE, '0.6075', '0.895', 23),
  (4, 'since', 'date', 'date', TRUE, '0.92', '0.9925', 43);

CREATE TABLE rct_counts (node_id BIGINT, label VARCHAR, row_count BIGINT);
INSERT INTO rct_counts VALUES
  (0, '1', 187),
  (0, '2', 159),
  (0, '3', 54),
  (10, '1', 95),
  (10, '2', 109),
  (10, '3', 1),
  (2, '1', 95),
  (2, '3', 1),
  (1, '2', 109),
  (11, '1', 40),
  (11, '3', 51),
  (12, '1', 17),
  (12, '3', 25),
  (8, '1', 17),
  (6, '3', 25),
  (13, '1', 23),
  (13, '3', 26),
  (14, '1', 22),
  (14, '3', 26),
  (7, '1', 22),
  (5, '3', 26),
  (9, '1', 1),
  (15, '1', 52),
  (15, '2', 50),
  (15, '3', 2),
  (3, '1', 52),
  (3, '3', 1),
  (4, '2', 50),
  (4, '3', 1);

CREATE TABLE rct_model (format VARCHAR, format_version BIGINT, decision VARCHAR, decision_type VARCHAR, labels VARCHAR, method VARCHAR, options VARCHAR, row_count BIGINT, node_count BIGINT, rule_count BIGINT, accuracy DOUBLE, sql_dialect VARCHAR, parts VARCHAR, source_columns VARCHAR);
INSERT INTO rct_model VALUES
  ('roughsql', 1, 'risk', 'integer', '["1", "2", "3"]', 'gain', '{"full": false, "keep": "plan", "key": null}', 400, 16, 9, '0.9925', 'duckdb', 'columns,bins,nodes,values,counts,rules,model', '["member", "plan", "since", "spent"]');

CREATE TABLE rct_nodes (node_id BIGINT, parent_id BIGINT, depth BIGINT, walk_order BIGINT, column_name VARCHAR, test VARCHAR, value VARCHAR, low DOUBLE, high DOUBLE, takes_missing BOOLEAN, condition VARCHAR, condition_sql VARCHAR, conditions_sql VARCHAR, label VARCHAR, support BIGINT, confidence DOUBLE, region VARCHAR, is_leaf BOOLEAN);
INSERT INTO rct_nodes VALUES
  (0, NULL, 0, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '1 = 1', '1', 400, '0.4675', 'boundary', FALSE),
  (10, 0, 1, 2, 'plan', 'values', '01', NULL, NULL, TRUE, '(plan = 01 or missing)', '((CAST("plan" AS TEXT) = ''01'') OR (CAST("plan" AS TEXT) IS NULL))', '((CAST("plan" AS TEXT) = ''01'') OR (CAST("plan" AS TEXT) IS NULL))', '2', 205, '0.5317073170731708', 'boundary', FALSE),
  (2, 10, 2, 3, 'spent', 'interval', NULL, NULL, '1.45', FALSE, 'spent <= 1.45', 'CAST("spent" AS DOUBLE) <= 1.45e0', '((CAST("plan" AS TEXT) = ''01'') OR (CAST("plan" AS TEXT) IS NULL)) AND CAST("spent" AS DOUBLE) <= 1.45e0', '1', 96, '0.9895833333333334', 'boundary', TRUE),
  (1, 10, 2, 4, 'spent', 'interval', NULL, '1.45', NULL, TRUE, '(spent > 1.45 or missing)', '((NULLIF(CAST("spent" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) > 1.45e0) OR (NULLIF(CAST("spent" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL))', '((CAST("plan" AS TEXT) = ''01'') OR (CAST("plan" AS TEXT) IS NULL)) AND ((NULLIF(CAST("spent" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) > 1.45e0) OR (NULLIF(CAST("spent" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL))', '2', 109, '1.0', 'positive', TRUE),
  (11, 0, 1, 5, 'plan', 'values', 'A1', NULL, NULL, FALSE, 'plan = A1', 'CAST("plan" AS TEXT) = ''A1''', 'CAST("plan" AS TEXT) = ''A1''', '3', 91, '0.5604395604395604', 'boundary', FALSE),
  (12, 11, 2, 6, 'member', 'values', 'false', NULL, NULL, FALSE, 'member = false', '"member" = FALSE', 'CAST("plan" AS TEXT) = ''A1'' AND "member" = FALSE', '3', 42, '0.5952380952380952', 'boundary', FALSE),
  (8, 12, 3, 7, 'since', 'interval', NULL, NULL, '1707523200.0', FALSE, 'since <= 2024-02-10', '"since" <= CAST(''2024-02-10'' AS DATE)', 'CAST("plan" AS TEXT) = ''A1'' AND "member" = FALSE AND "since" <= CAST(''2024-02-10'' AS DATE)', '1', 17, '1.0', 'positive', TRUE),
  (6, 12, 3, 8, 'since', 'interval', NULL, '1707523200.0', NULL, FALSE, 'since > 2024-02-10', '"since" > CAST(''2024-02-10'' AS DATE)', 'CAST("plan" AS TEXT) = ''A1'' AND "member" = FALSE AND "since" > CAST(''2024-02-10'' AS DATE)', '3', 25, '1.0', 'positive', TRUE),
  (13, 11, 2, 9, 'member', 'values', 'true', NULL, NULL, FALSE, 'member = true', '"member" = TRUE', 'CAST("plan" AS TEXT) = ''A1'' AND "member" = TRUE', '3', 49, '0.5306122448979592', 'boundary', FALSE),
  (14, 13, 3, 10, 'spent', 'interval', NULL, NULL, NULL, FALSE, 'spent is not missing', 'NOT NULLIF(CAST("spent" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL', 'CAST("plan" AS TEXT) = ''A1'' AND "member" = TRUE AND NOT NULLIF(CAST("spent" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL', '3', 48, '0.5416666666666666', 'boundary', FALSE),
  (7, 14, 4, 11, 'since', 'interval', NULL, NULL, '1707523200.0', FALSE, 'since <= 2024-02-10', '"since" <= CAST(''2024-02-10'' AS DATE)', 'CAST("plan" AS TEXT) = ''A1'' AND "member" = TRUE AND NOT NULLIF(CAST("spent" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL AND "since" <= CAST(''2024-02-10'' AS DATE)', '1', 22, '1.0', 'positive', TRUE),
  (5, 14, 4, 12, 'since', 'interval', NULL, '1707523200.0', NULL, FALSE, 'since > 2024-02-10', '"since" > CAST(''2024-02-10'' AS DATE)', 'CAST("plan" AS TEXT) = ''A1'' AND "member" = TRUE AND NOT NULLIF(CAST("spent" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL AND "since" > CAST(''2024-02-10'' AS DATE)', '3', 26, '1.0', 'positive', TRUE),
  (9, 13, 3, 13, 'spent', 'missing', NULL, NULL, NULL, TRUE, 'spent is missing', 'NULLIF(CAST("spent" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL', 'CAST("plan" AS TEXT) = ''A1'' AND "member" = TRUE AND NULLIF(CAST("spent" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL', '1', 1, '1.0', 'positive', TRUE),
  (15, 0, 1, 14, 'plan', 'values', 'it''s', NULL, NULL, FALSE, 'plan = it''s', 'CAST("plan" AS TEXT) = ''it''''s''', 'CAST("plan" AS TEXT) = ''it''''s''', '1', 104, '0.5', 'boundary', FALSE),
  (3, 15, 2, 15, 'member', 'values', 'false', NULL, NULL, FALSE, 'member = false', '"member" = FALSE', 'CAST("plan" AS TEXT) = ''it''''s'' AND "member" = FALSE', '1', 53, '0.9811320754716981', 'boundary', TRUE),
  (4, 15, 2, 16, 'member', 'values', 'true', NULL, NULL, FALSE, 'member = true', '"member" = TRUE', 'CAST("plan" AS TEXT) = ''it''''s'' AND "member" = TRUE', '2', 51, '0.9803921568627451', 'boundary', TRUE);

CREATE TABLE rct_rules (rule_id BIGINT, conditions VARCHAR, conditions_sql VARCHAR, label VARCHAR, support BIGINT, confidence DOUBLE, length BIGINT, region VARCHAR);
INSERT INTO rct_rules VALUES
  (1, '(plan = 01 or missing) and (spent > 1.45 or missing)', '((CAST("plan" AS TEXT) = ''01'') OR (CAST("plan" AS TEXT) IS NULL)) AND ((NULLIF(CAST("spent" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) > 1.45e0) OR (NULLIF(CAST("spent" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL))', '2', 109, '1.0', 2, 'positive'),
  (2, '(plan = 01 or missing) and spent <= 1.45', '((CAST("plan" AS TEXT) = ''01'') OR (CAST("plan" AS TEXT) IS NULL)) AND CAST("spent" AS DOUBLE) <= 1.45e0', '1', 96, '0.9895833333333334', 2, 'boundary'),
  (3, 'plan = it''s and member = false', 'CAST("plan" AS TEXT) = ''it''''s'' AND "member" = FALSE', '1', 53, '0.9811320754716981', 2, 'boundary'),
  (4, 'plan = it''s and member = true', 'CAST("plan" AS TEXT) = ''it''''s'' AND "member" = TRUE', '2', 51, '0.9803921568627451', 2, 'boundary'),
  (5, 'plan = A1 and member = true and spent is not missing and since > 2024-02-10', 'CAST("plan" AS TEXT) = ''A1'' AND "member" = TRUE AND NOT NULLIF(CAST("spent" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL AND "since" > CAST(''2024-02-10'' AS DATE)', '3', 26, '1.0', 4, 'positive'),
  (6, 'plan = A1 and member = false and since > 2024-02-10', 'CAST("plan" AS TEXT) = ''A1'' AND "member" = FALSE AND "since" > CAST(''2024-02-10'' AS DATE)', '3', 25, '1.0', 3, 'positive'),
  (7, 'plan = A1 and member = true and spent is not missing and since <= 2024-02-10', 'CAST("plan" AS TEXT) = ''A1'' AND "member" = TRUE AND NOT NULLIF(CAST("spent" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL AND "since" <= CAST(''2024-02-10'' AS DATE)', '1', 22, '1.0', 4, 'positive'),
  (8, 'plan = A1 and member = false and since <= 2024-02-10', 'CAST("plan" AS TEXT) = ''A1'' AND "member" = FALSE AND "since" <= CAST(''2024-02-10'' AS DATE)', '1', 17, '1.0', 3, 'positive'),
  (9, 'plan = A1 and member = true and spent is missing', 'CAST("plan" AS TEXT) = ''A1'' AND "member" = TRUE AND NULLIF(CAST("spent" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL', '1', 1, '1.0', 3, 'positive');

CREATE TABLE rct_values (node_id BIGINT, value VARCHAR);
INSERT INTO rct_values VALUES
  (10, '01'),
  (11, 'A1'),
  (12, 'false'),
  (13, 'true'),
  (15, 'it''s'),
  (3, 'false'),
  (4, 'true');
