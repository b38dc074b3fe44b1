-- Models in format version 4, and rows with the answers that they gave when they were written.
-- Every release must open them and give the same answers. Add a file for a new version; never edit this one.

CREATE TABLE card_categories(condition_id BIGINT, "value" VARCHAR);
INSERT INTO card_categories VALUES
  (7, 'wet'),
  (9, 'dry'),
  (12, 'wet'),
  (35, 'wet'),
  (36, 'dry'),
  (37, 'dry'),
  (37, 'wet'),
  (44, 'dry'),
  (55, 'dry'),
  (56, 'dry'),
  (56, 'wet');
CREATE TABLE card_columns("level" BIGINT, column_name VARCHAR, kind VARCHAR, value_type VARCHAR, is_needed BOOLEAN, dependency DOUBLE, accuracy DOUBLE, granules BIGINT, unseen_sql VARCHAR, unseen_points VARCHAR, design_effect DOUBLE, folds_entered BIGINT);
INSERT INTO card_columns VALUES
  (1, 'orders: days since the last', 'number', 'number', True, NULL, NULL, NULL, NULL, NULL, '1.914', NULL),
  (2, 'orders: last amount', 'number', 'number', True, NULL, NULL, NULL, NULL, NULL, '1.92', NULL),
  (3, 'regions: climate', 'nominal', 'text', True, NULL, NULL, NULL, 'NOT CASE WHEN CAST("regions: climate" AS TEXT) COLLATE "C" IN ('''', '' '', ''?'') THEN NULL ELSE CAST("regions: climate" AS TEXT) COLLATE "C" END IN (''dry'', ''wet'')', NULL, '1.957', NULL);
CREATE TABLE card_conditions(condition_id BIGINT, part VARCHAR, part_id BIGINT, column_name VARCHAR, test VARCHAR, "value" VARCHAR, low DOUBLE, high DOUBLE, takes_missing BOOLEAN, condition VARCHAR, wording VARCHAR, unseen_share DOUBLE);
INSERT INTO card_conditions VALUES
  (1, 'drivers', 1, 'orders: days since the last', 'interval', NULL, NULL, '20.0', False, 'orders: days since the last <= 20', NULL, NULL),
  (2, 'drivers', 2, 'orders: days since the last', 'interval', NULL, '20.0', NULL, False, 'orders: days since the last > 20', NULL, NULL),
  (3, 'drivers', 3, 'orders: days since the last', 'missing', NULL, NULL, NULL, True, 'orders: days since the last is missing', NULL, NULL),
  (4, 'drivers', 4, 'orders: last amount', 'interval', NULL, NULL, '63.0', False, 'orders: last amount <= 63', NULL, NULL),
  (5, 'drivers', 5, 'orders: last amount', 'interval', NULL, '63.0', NULL, False, 'orders: last amount > 63', NULL, NULL),
  (6, 'drivers', 6, 'orders: last amount', 'missing', NULL, NULL, NULL, True, 'orders: last amount is missing', NULL, NULL),
  (7, 'drivers', 7, 'regions: climate', 'values', 'wet', NULL, NULL, False, 'regions: climate = wet', NULL, NULL),
  (8, 'drivers', 8, 'regions: climate', 'missing', NULL, NULL, NULL, True, 'regions: climate is missing', NULL, NULL),
  (9, 'drivers', 9, 'regions: climate', 'values', 'dry', NULL, NULL, False, 'regions: climate = dry', NULL, NULL),
  (10, 'segments', 1, 'orders: days since the last', 'interval', NULL, NULL, '19.5', False, 'orders: days since the last <= 19.5', NULL, NULL),
  (11, 'segments', 1, 'orders: last amount', 'interval', NULL, NULL, '63.0', True, '(orders: last amount <= 63 or missing)', NULL, NULL),
  (12, 'segments', 1, 'regions: climate', 'values', 'wet', NULL, NULL, True, '(regions: climate = wet or missing)', NULL, NULL),
  (13, 'profile', 1, 'orders: days since the last', 'interval', NULL, NULL, '3.375', False, 'orders: days since the last <= 3.375', NULL, NULL),
  (14, 'profile', 2, 'orders: days since the last', 'interval', NULL, '3.375', '6.625', False, '3.375 < orders: days since the last <= 6.625', NULL, NULL),
  (15, 'profile', 3, 'orders: days since the last', 'interval', NULL, '6.625', '11.375', False, '6.625 < orders: days since the last <= 11.375', NULL, NULL),
  (16, 'profile', 4, 'orders: days since the last', 'interval', NULL, '11.375', '15.375', False, '11.375 < orders: days since the last <= 15.375', NULL, NULL),
  (17, 'profile', 5, 'orders: days since the last', 'interval', NULL, '15.375', '19.875', False, '15.375 < orders: days since the last <= 19.875', NULL, NULL),
  (18, 'profile', 6, 'orders: days since the last', 'interval', NULL, '19.875', '27.125', False, '19.875 < orders: days since the last <= 27.125', NULL, NULL),
  (19, 'profile', 7, 'orders: days since the last', 'interval', NULL, '27.125', '36.375', False, '27.125 < orders: days since the last <= 36.375', NULL, NULL),
  (20, 'profile', 8, 'orders: days since the last', 'interval', NULL, '36.375', '50.875', False, '36.375 < orders: days since the last <= 50.875', NULL, NULL),
  (21, 'profile', 9, 'orders: days since the last', 'interval', NULL, '50.875', '73.125', False, '50.875 < orders: days since the last <= 73.125', NULL, NULL),
  (22, 'profile', 10, 'orders: days since the last', 'interval', NULL, '73.125', NULL, False, 'orders: days since the last > 73.125', NULL, NULL),
  (23, 'profile', 11, 'orders: days since the last', 'missing', NULL, NULL, NULL, True, 'orders: days since the last is missing', NULL, NULL),
  (24, 'profile', 12, 'orders: last amount', 'interval', NULL, NULL, '12.16', False, 'orders: last amount <= 12.16', NULL, NULL),
  (25, 'profile', 13, 'orders: last amount', 'interval', NULL, '12.16', '20.735', False, '12.16 < orders: last amount <= 20.735', NULL, NULL),
  (26, 'profile', 14, 'orders: last amount', 'interval', NULL, '20.735', '27.965', False, '20.735 < orders: last amount <= 27.965', NULL, NULL),
  (27, 'profile', 15, 'orders: last amount', 'interval', NULL, '27.965', '39.96', False, '27.965 < orders: last amount <= 39.96', NULL, NULL),
  (28, 'profile', 16, 'orders: last amount', 'interval', NULL, '39.96', '47.03', False, '39.96 < orders: last amount <= 47.03', NULL, NULL),
  (29, 'profile', 17, 'orders: last amount', 'interval', NULL, '47.03', '56.495', False, '47.03 < orders: last amount <= 56.495', NULL, NULL),
  (30, 'profile', 18, 'orders: last amount', 'interval', NULL, '56.495', '67.105', False, '56.495 < orders: last amount <= 67.105', NULL, NULL),
  (31, 'profile', 19, 'orders: last amount', 'interval', NULL, '67.105', '74.44', False, '67.105 < orders: last amount <= 74.44', NULL, NULL),
  (32, 'profile', 20, 'orders: last amount', 'interval', NULL, '74.44', '83.475', False, '74.44 < orders: last amount <= 83.475', NULL, NULL),
  (33, 'profile', 21, 'orders: last amount', 'interval', NULL, '83.475', NULL, False, 'orders: last amount > 83.475', NULL, NULL),
  (34, 'profile', 22, 'orders: last amount', 'missing', NULL, NULL, NULL, True, 'orders: last amount is missing', NULL, NULL),
  (35, 'profile', 23, 'regions: climate', 'values', 'wet', NULL, NULL, False, 'regions: climate = wet', NULL, NULL),
  (36, 'profile', 24, 'regions: climate', 'values', 'dry', NULL, NULL, False, 'regions: climate = dry', NULL, NULL),
  (37, 'profile', 25, 'regions: climate', 'other_values', NULL, NULL, NULL, False, 'regions: climate not in (dry, wet)', NULL, NULL),
  (38, 'profile', 26, 'regions: climate', 'missing', NULL, NULL, NULL, True, 'regions: climate is missing', NULL, NULL),
  (39, 'rules', 1, 'orders: days since the last', 'interval', NULL, NULL, '5.0', False, 'orders: days since the last <= 5', NULL, '0.1494140625'),
  (40, 'rules', 2, 'orders: days since the last', 'interval', NULL, '5.0', '17.0', False, '5 < orders: days since the last <= 17', NULL, '0.26220703125'),
  (41, 'rules', 3, 'orders: days since the last', 'interval', NULL, '17.0', '20.0', False, '17 < orders: days since the last <= 20', NULL, '0.052490234375'),
  (42, 'rules', 4, 'orders: days since the last', 'interval', NULL, '20.0', '29.0', False, '20 < orders: days since the last <= 29', NULL, '0.099853515625'),
  (43, 'rules', 5, 'orders: days since the last', 'interval', NULL, '29.0', NULL, False, 'orders: days since the last > 29', NULL, '0.328857421875'),
  (44, 'rules', 6, 'regions: climate', 'values', 'dry', NULL, NULL, False, 'regions: climate = dry', NULL, '0.18505859375'),
  (45, 'rules', 7, 'orders: last amount', 'interval', NULL, '60.0', '64.0', False, '60 < orders: last amount <= 64', NULL, '0.028076171875'),
  (46, 'rules', 8, 'orders: last amount', 'interval', NULL, '64.0', NULL, False, 'orders: last amount > 64', NULL, '0.280517578125'),
  (47, 'rules', 9, 'orders: last amount', 'missing', NULL, NULL, NULL, True, 'orders: last amount is missing', NULL, '0.11669921875'),
  (48, 'rules', 10, 'orders: days since the last', 'interval', NULL, NULL, '22.0', False, 'orders: days since the last <= 22', NULL, '0.47802734375'),
  (49, 'rules', 10, 'orders: last amount', 'interval', NULL, NULL, '64.0', True, '(orders: last amount <= 64 or missing)', NULL, '0.711669921875'),
  (50, 'rules', 11, 'orders: days since the last', 'interval', NULL, NULL, '20.0', True, '(orders: days since the last <= 20 or missing)', NULL, '0.57666015625'),
  (51, 'rules', 11, 'orders: last amount', 'interval', NULL, '60.0', NULL, True, '(orders: last amount > 60 or missing)', NULL, '0.458740234375'),
  (52, 'rules', 12, 'orders: days since the last', 'interval', NULL, NULL, '20.0', True, '(orders: days since the last <= 20 or missing)', NULL, '0.5537109375'),
  (53, 'rules', 12, 'orders: last amount', 'interval', NULL, NULL, '45.0', False, 'orders: last amount <= 45', NULL, '0.414794921875'),
  (54, 'rules', 13, 'orders: last amount', 'interval', NULL, NULL, '64.0', True, '(orders: last amount <= 64 or missing)', NULL, '0.69921875'),
  (55, 'rules', 13, 'regions: climate', 'values', 'dry', NULL, NULL, False, 'regions: climate = dry', NULL, '0.181884765625'),
  (56, 'columns', 3, 'regions: climate', 'other_values', NULL, NULL, NULL, False, 'regions: climate not in (dry, wet)', NULL, NULL);
CREATE TABLE card_counts(rule_id BIGINT, "label" VARCHAR, row_count BIGINT);
INSERT INTO card_counts VALUES
  (0, 'no', 269),
  (0, 'yes', 331),
  (1, 'no', 65),
  (1, 'yes', 21),
  (2, 'no', 99),
  (2, 'yes', 54),
  (3, 'no', 17),
  (3, 'yes', 14),
  (4, 'no', 20),
  (4, 'yes', 41),
  (5, 'no', 44),
  (5, 'yes', 160),
  (6, 'no', 17),
  (6, 'yes', 99),
  (7, 'no', 7),
  (7, 'yes', 10),
  (8, 'no', 31),
  (8, 'yes', 144),
  (9, 'no', 25),
  (9, 'yes', 46),
  (10, 'no', 159),
  (10, 'yes', 35),
  (11, 'no', 56),
  (11, 'yes', 105),
  (12, 'no', 114),
  (12, 'yes', 16),
  (13, 'no', 16),
  (13, 'yes', 63);
CREATE TABLE card_drivers(group_id BIGINT, column_name VARCHAR, importance DOUBLE, stand_ins VARCHAR, condition VARCHAR, condition_sql VARCHAR, row_count BIGINT, rate DOUBLE, commonest_label VARCHAR, commonest_share DOUBLE);
INSERT INTO card_drivers VALUES
  (1, 'orders: days since the last', '0.4087009845910695', '[]', 'orders: days since the last <= 20', 'CAST("orders: days since the last" AS DOUBLE) <= 20', 270, '0.6703703703703704', 'no', '0.6703703703703704'),
  (2, 'orders: days since the last', '0.4087009845910695', '[]', 'orders: days since the last > 20', 'NULLIF(CAST("orders: days since the last" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) > 20', 265, '0.24150943396226415', 'yes', '0.7584905660377359'),
  (3, 'orders: days since the last', '0.4087009845910695', '[]', 'orders: days since the last is missing', 'NULLIF(CAST("orders: days since the last" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL', 65, '0.36923076923076925', 'yes', '0.6307692307692307'),
  (4, 'orders: last amount', '0.35117128571847334', '["orders: mean amount"]', 'orders: last amount <= 63', 'CAST("orders: last amount" AS DOUBLE) <= 63', 349, '0.6074498567335244', 'no', '0.6074498567335244'),
  (5, 'orders: last amount', '0.35117128571847334', '["orders: mean amount"]', 'orders: last amount > 63', 'NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) > 63', 180, '0.17777777777777778', 'yes', '0.8222222222222222'),
  (6, 'orders: last amount', '0.35117128571847334', '["orders: mean amount"]', 'orders: last amount is missing', 'NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL', 71, '0.352112676056338', 'yes', '0.647887323943662'),
  (7, 'regions: climate', '0.24012772969045712', '["region_id"]', 'regions: climate = wet', '"regions: climate" = ''wet''', 228, '0.5307017543859649', 'no', '0.5307017543859649'),
  (8, 'regions: climate', '0.24012772969045712', '["region_id"]', 'regions: climate is missing', 'CASE WHEN CAST("regions: climate" AS TEXT) COLLATE "C" IN ('''', '' '', ''?'') THEN NULL ELSE CAST("regions: climate" AS TEXT) COLLATE "C" END IS NULL', 256, '0.51171875', 'no', '0.51171875'),
  (9, 'regions: climate', '0.24012772969045712', '["region_id"]', 'regions: climate = dry', '"regions: climate" = ''dry''', 116, '0.14655172413793102', 'yes', '0.853448275862069');
CREATE TABLE card_links(link_id BIGINT, table_name VARCHAR, "location" VARCHAR, key_column VARCHAR, parent_table VARCHAR, parent_key VARCHAR, time_column VARCHAR, by_day BOOLEAN, reading VARCHAR, as_of VARCHAR);
INSERT INTO card_links VALUES
  (1, 'orders', NULL, 'customer_id', NULL, 'customer_id', 'ordered_at', False, '[{"form": {"stored_as": "integer"}, "kind": "number", "name": "customer_id", "type": "integer"}, {"form": {}, "kind": "timestamp", "name": "ordered_at", "type": "timestamp"}, {"form": {"stored_as": "number"}, "kind": "number", "name": "amount", "type": "number"}, {"form": {}, "kind": "nominal", "name": "gift", "type": "boolean"}]', '[{"form": {}, "kind": "timestamp", "name": "snapshot", "type": "timestamp"}]'),
  (2, 'products', NULL, 'product_id', 'orders', 'product_id', NULL, False, '[{"form": {"stored_as": "integer"}, "kind": "number", "name": "product_id", "type": "integer"}, {"form": {"stored_as": "text"}, "kind": "nominal", "name": "aisle", "type": "text"}]', NULL),
  (3, 'regions', NULL, 'id', NULL, 'region_id', NULL, False, '[{"form": {"stored_as": "integer"}, "kind": "number", "name": "id", "type": "integer"}, {"form": {"stored_as": "text"}, "kind": "nominal", "name": "climate", "type": "text"}]', NULL);
CREATE TABLE card_model(format VARCHAR, format_version BIGINT, decision VARCHAR, decision_type VARCHAR, labels VARCHAR, "method" VARCHAR, "options" VARCHAR, row_count BIGINT, node_count BIGINT, rule_count BIGINT, accuracy DOUBLE, sql_dialect VARCHAR, parts VARCHAR, source_columns VARCHAR, kind VARCHAR, "label" VARCHAR, rate DOUBLE, held_out_rows BIGINT, has_signal BOOLEAN, auc DOUBLE, log_loss DOUBLE, held_out_accuracy DOUBLE, lift DOUBLE, r2 DOUBLE, mae DOUBLE, ks DOUBLE, gini DOUBLE, calibration VARCHAR, evidence VARCHAR, interval_low DOUBLE, interval_high DOUBLE, certain_from DOUBLE, scale_score DOUBLE, scale_odds DOUBLE, scale_doubling DOUBLE, folds BIGINT, unit_weight DOUBLE, weighting_effect DOUBLE, design_effect DOUBLE, reading VARCHAR, checksum VARCHAR);
INSERT INTO card_model VALUES
  ('roughsql', 4, 'churned', 'text', '["no", "yes"]', 'auto', '{"full": false, "key": null, "model": "scorecard", "related": ["orders", "products", "regions"]}', 600, NULL, 13, NULL, 'duckdb', 'columns,drivers,segments,profile,conditions,categories,links,related,counts,rules,model', '["customer_id", "number", "orders in the last 30 days", "orders so far", "orders with aisle Toys0", "orders with aisle food0", "orders with aisle food1", "orders with aisle tools1", "orders with aisle toys1", "orders with gift false", "orders with gift true", "orders: days since the first", "orders: days since the last", "orders: last amount", "orders: mean amount", "orders: total amount", "orders: total amount in the last 30 days", "region_id", "regions: climate", "snapshot"]', 'scorecard', 'no', '0.4483333333333333', 600, True, '0.8406346531873069', '0.45692422174889136', '0.7466666666666667', '2.1561338289962824', NULL, NULL, NULL, NULL, '[{"observed": 0.9661016949152542, "predicted": 0.8987316256247274, "share": 0.09833333333333333}, {"observed": 0.9508196721311475, "predicted": 0.876115193018639, "share": 0.10166666666666667}, {"observed": 0.576271186440678, "predicted": 0.6531945187041563, "share": 0.09833333333333333}, {"observed": 0.4444444444444444, "predicted": 0.4552989558424392, "share": 0.09}, {"observed": 0.3888888888888889, "predicted": 0.42973322177132106, "share": 0.12}, {"observed": 0.42857142857142855, "predicted": 0.40768045996558067, "share": 0.09333333333333334}, {"observed": 0.4745762711864407, "predicted": 0.3812046090984581, "share": 0.09833333333333333}, {"observed": 0.18181818181818182, "predicted": 0.20841732042996125, "share": 0.09166666666666666}, {"observed": 0.06349206349206349, "predicted": 0.12009125700206881, "share": 0.105}, {"observed": 0.03225806451612903, "predicted": 0.05283757994706557, "share": 0.10333333333333333}]', 'clear', '0.7960901301091259', '0.8769523819991693', '0.98', NULL, NULL, NULL, NULL, '1.0', '1.0', '1.171', '{"forms": {"churned": {"stored_as": "text", "truths": ["no", "yes"]}, "orders: days since the last": {}, "orders: last amount": {}, "regions: climate": {"stored_as": "text"}}, "missing": ["?"]}', 'f1b024507397926d446c536df03c0f22f1900856fd5b2c20a1e55ae7cbe1a30f');
CREATE TABLE card_profile(group_id BIGINT, column_name VARCHAR, condition VARCHAR, row_count BIGINT);
INSERT INTO card_profile VALUES
  (1, 'orders: days since the last', 'orders: days since the last <= 3.375', 56),
  (2, 'orders: days since the last', '3.375 < orders: days since the last <= 6.625', 52),
  (3, 'orders: days since the last', '6.625 < orders: days since the last <= 11.375', 54),
  (4, 'orders: days since the last', '11.375 < orders: days since the last <= 15.375', 52),
  (5, 'orders: days since the last', '15.375 < orders: days since the last <= 19.875', 52),
  (6, 'orders: days since the last', '19.875 < orders: days since the last <= 27.125', 55),
  (7, 'orders: days since the last', '27.125 < orders: days since the last <= 36.375', 53),
  (8, 'orders: days since the last', '36.375 < orders: days since the last <= 50.875', 54),
  (9, 'orders: days since the last', '50.875 < orders: days since the last <= 73.125', 54),
  (10, 'orders: days since the last', 'orders: days since the last > 73.125', 53),
  (11, 'orders: days since the last', 'orders: days since the last is missing', 65),
  (12, 'orders: last amount', 'orders: last amount <= 12.16', 53),
  (13, 'orders: last amount', '12.16 < orders: last amount <= 20.735', 53),
  (14, 'orders: last amount', '20.735 < orders: last amount <= 27.965', 53),
  (15, 'orders: last amount', '27.965 < orders: last amount <= 39.96', 53),
  (16, 'orders: last amount', '39.96 < orders: last amount <= 47.03', 52),
  (17, 'orders: last amount', '47.03 < orders: last amount <= 56.495', 53),
  (18, 'orders: last amount', '56.495 < orders: last amount <= 67.105', 53),
  (19, 'orders: last amount', '67.105 < orders: last amount <= 74.44', 53),
  (20, 'orders: last amount', '74.44 < orders: last amount <= 83.475', 53),
  (21, 'orders: last amount', 'orders: last amount > 83.475', 53),
  (22, 'orders: last amount', 'orders: last amount is missing', 71),
  (23, 'regions: climate', 'regions: climate = wet', 228),
  (24, 'regions: climate', 'regions: climate = dry', 116),
  (25, 'regions: climate', 'regions: climate not in (dry, wet)', 0),
  (26, 'regions: climate', 'regions: climate is missing', 256);
CREATE TABLE card_related(related_id BIGINT, column_name VARCHAR, table_name VARCHAR, "aggregate" VARCHAR, of_table VARCHAR, of_column VARCHAR, where_table VARCHAR, where_column VARCHAR, where_value VARCHAR, "days" BIGINT, places BIGINT);
INSERT INTO card_related VALUES
  (1, 'orders so far', 'orders', 'count', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (2, 'orders in the last 30 days', 'orders', 'count', NULL, NULL, NULL, NULL, NULL, 30, NULL),
  (3, 'orders: days since the last', 'orders', 'days since the last', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (4, 'orders: days since the first', 'orders', 'days since the first', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (5, 'orders: last amount', 'orders', 'last', 'orders', 'amount', NULL, NULL, NULL, NULL, NULL),
  (6, 'orders: mean amount', 'orders', 'mean', 'orders', 'amount', NULL, NULL, NULL, NULL, 8),
  (7, 'orders: total amount', 'orders', 'total', 'orders', 'amount', NULL, NULL, NULL, NULL, 8),
  (8, 'orders: total amount in the last 30 days', 'orders', 'total', 'orders', 'amount', NULL, NULL, NULL, 30, 8),
  (9, 'orders with gift false', 'orders', 'count', NULL, NULL, 'orders', 'gift', 'false', NULL, NULL),
  (10, 'orders with gift true', 'orders', 'count', NULL, NULL, 'orders', 'gift', 'true', NULL, NULL),
  (11, 'orders with aisle Toys0', 'orders', 'count', NULL, NULL, 'products', 'aisle', 'Toys0', NULL, NULL),
  (12, 'orders with aisle food0', 'orders', 'count', NULL, NULL, 'products', 'aisle', 'food0', NULL, NULL),
  (13, 'orders with aisle food1', 'orders', 'count', NULL, NULL, 'products', 'aisle', 'food1', NULL, NULL),
  (14, 'orders with aisle tools1', 'orders', 'count', NULL, NULL, 'products', 'aisle', 'tools1', NULL, NULL),
  (15, 'orders with aisle toys1', 'orders', 'count', NULL, NULL, 'products', 'aisle', 'toys1', NULL, NULL),
  (16, 'regions: climate', 'regions', 'lookup', 'regions', 'climate', NULL, NULL, NULL, NULL, NULL);
CREATE TABLE card_rules(rule_id BIGINT, conditions VARCHAR, conditions_sql VARCHAR, "label" VARCHAR, points DOUBLE, support BIGINT, confidence DOUBLE, length BIGINT, region VARCHAR, mean DOUBLE, deviation DOUBLE);
INSERT INTO card_rules VALUES
  (0, '(all rows)', '1 = 1', 'no', '0.60546875', 600, '0.4483333333333333', 0, 'boundary', NULL, NULL),
  (1, 'orders: days since the last <= 5', 'CAST("orders: days since the last" AS DOUBLE) <= 5', 'no', '0.98828125', 86, '0.7558139534883721', 1, 'boundary', NULL, NULL),
  (2, '5 < orders: days since the last <= 17', 'CAST("orders: days since the last" AS DOUBLE) > 5 AND CAST("orders: days since the last" AS DOUBLE) <= 17', 'no', '0.73046875', 153, '0.6470588235294118', 1, 'boundary', NULL, NULL),
  (3, '17 < orders: days since the last <= 20', 'CAST("orders: days since the last" AS DOUBLE) > 17 AND CAST("orders: days since the last" AS DOUBLE) <= 20', 'no', '0.22265625', 31, '0.5483870967741935', 1, 'boundary', NULL, NULL),
  (4, '20 < orders: days since the last <= 29', 'CAST("orders: days since the last" AS DOUBLE) > 20 AND CAST("orders: days since the last" AS DOUBLE) <= 29', 'no', '-0.7421875', 61, '0.32786885245901637', 1, 'boundary', NULL, NULL),
  (5, 'orders: days since the last > 29', 'NULLIF(CAST("orders: days since the last" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) > 29', 'no', '-0.95703125', 204, '0.21568627450980393', 1, 'boundary', NULL, NULL),
  (6, 'regions: climate = dry', '"regions: climate" = ''dry''', 'no', '-1.77734375', 116, '0.14655172413793102', 1, 'boundary', NULL, NULL),
  (7, '60 < orders: last amount <= 64', 'CAST("orders: last amount" AS DOUBLE) > 60 AND CAST("orders: last amount" AS DOUBLE) <= 64', 'no', '-0.9765625', 17, '0.4117647058823529', 1, 'boundary', NULL, NULL),
  (8, 'orders: last amount > 64', 'NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) > 64', 'no', '-1.4921875', 175, '0.17714285714285713', 1, 'boundary', NULL, NULL),
  (9, 'orders: last amount is missing', 'NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL', 'no', '-0.6875', 71, '0.352112676056338', 1, 'boundary', NULL, NULL),
  (10, 'orders: days since the last <= 22 and (orders: last amount <= 64 or missing)', 'CAST("orders: days since the last" AS DOUBLE) <= 22 AND ((CAST("orders: last amount" AS DOUBLE) <= 64) OR (NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL))', 'no', '0.39453125', 194, '0.8195876288659794', 2, 'boundary', NULL, NULL),
  (11, '(orders: days since the last <= 20 or missing) and (orders: last amount > 60 or missing)', '((CAST("orders: days since the last" AS DOUBLE) <= 20) OR (NULLIF(CAST("orders: days since the last" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL)) AND ((NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) > 60) OR (NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL))', 'no', '-0.29296875', 161, '0.34782608695652173', 2, 'boundary', NULL, NULL),
  (12, '(orders: days since the last <= 20 or missing) and orders: last amount <= 45', '((CAST("orders: days since the last" AS DOUBLE) <= 20) OR (NULLIF(CAST("orders: days since the last" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL)) AND CAST("orders: last amount" AS DOUBLE) <= 45', 'no', '0.23828125', 130, '0.8769230769230769', 2, 'boundary', NULL, NULL),
  (13, '(orders: last amount <= 64 or missing) and regions: climate = dry', '((CAST("orders: last amount" AS DOUBLE) <= 64) OR (NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL)) AND "regions: climate" = ''dry''', 'no', '-0.2421875', 79, '0.20253164556962025', 2, 'boundary', NULL, NULL);
CREATE TABLE card_segments(segment_id BIGINT, conditions VARCHAR, conditions_sql VARCHAR, length BIGINT, row_count BIGINT, rate DOUBLE, lift DOUBLE, caught DOUBLE, held_out_rate DOUBLE);
INSERT INTO card_segments VALUES
  (1, 'orders: days since the last <= 19.5 and (orders: last amount <= 63 or missing) and (regions: climate = wet or missing)', 'CAST("orders: days since the last" AS DOUBLE) <= 19.5 AND ((CAST("orders: last amount" AS DOUBLE) <= 63) OR (NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL)) AND ((CASE WHEN CAST("regions: climate" AS TEXT) COLLATE "C" IN ('''', '' '', ''?'') THEN NULL ELSE CAST("regions: climate" AS TEXT) COLLATE "C" END = ''wet'') OR (CASE WHEN CAST("regions: climate" AS TEXT) COLLATE "C" IN ('''', '' '', ''?'') THEN NULL ELSE CAST("regions: climate" AS TEXT) COLLATE "C" END IS NULL))', 3, 142, '0.9577464788732394', '2.1362374993455155', '0.5055762081784386', '0.90625');
CREATE TABLE customers(number BIGINT, customer_id BIGINT, "snapshot" TIMESTAMP, region_id BIGINT, churned VARCHAR);
INSERT INTO customers VALUES
  (0, 0, '2021-03-14 02:30:00', 0, 'yes'),
  (1, 0, '2021-04-03 02:30:00', NULL, 'no'),
  (2, 1, '2021-03-14 02:30:00', 1, 'yes'),
  (3, 1, '2021-04-03 02:30:00', 1, 'no'),
  (4, 2, '2021-03-14 02:30:00', 2, 'no'),
  (5, 2, '2021-04-03 02:30:00', 2, 'yes'),
  (6, 3, '2021-03-14 02:30:00', 3, 'no'),
  (7, 3, '2021-04-03 02:30:00', 3, 'no'),
  (8, 4, '2021-03-14 02:30:00', 4, 'no'),
  (9, 4, '2021-04-03 02:30:00', 4, 'yes'),
  (10, 5, '2021-03-14 02:30:00', 0, 'no'),
  (11, 5, '2021-04-03 02:30:00', 0, 'no'),
  (12, 6, '2021-03-14 02:30:00', 1, 'yes'),
  (13, 6, '2021-04-03 02:30:00', 1, 'no'),
  (14, 7, '2021-03-14 02:30:00', 2, 'no'),
  (15, 7, '2021-04-03 02:30:00', NULL, 'no');
CREATE TABLE expected_card(number BIGINT, customer_id BIGINT, "snapshot" TIMESTAMP, region_id BIGINT, churned VARCHAR, "orders so far" BIGINT, "orders in the last 30 days" BIGINT, "orders: days since the last" DOUBLE, "orders: days since the first" DOUBLE, "orders: last amount" DOUBLE, "orders: mean amount" DOUBLE, "orders: total amount" DOUBLE, "orders: total amount in the last 30 days" DOUBLE, "orders with gift false" BIGINT, "orders with gift true" BIGINT, "orders with aisle Toys0" BIGINT, "orders with aisle food0" BIGINT, "orders with aisle food1" BIGINT, "orders with aisle tools1" BIGINT, "orders with aisle toys1" BIGINT, "regions: climate" VARCHAR, prediction VARCHAR, rule_id BIGINT, confidence DOUBLE, status VARCHAR, probability DOUBLE);
INSERT INTO expected_card VALUES
  (0, 0, '2021-03-14 02:30:00', 0, 'yes', 1, 0, '84.0', '84.0', '82.17', '82.17', '82.17', '0.0', 1, 0, 0, 0, 0, 0, 1, 'wet', 'yes', 8, '0.8633916099737806', 'vote', '0.8633916099737806'),
  (1, 0, '2021-04-03 02:30:00', NULL, 'no', 1, 0, '104.0', '104.0', '82.17', '82.17', '82.17', '0.0', 1, 0, 0, 0, 0, 0, 1, NULL, 'yes', 8, '0.8633916099737806', 'vote', '0.8633916099737806'),
  (2, 1, '2021-03-14 02:30:00', 1, 'yes', 2, 1, '24.25', '51.5', '55.5', '69.155', '138.31', '55.5', 2, 0, 1, 0, 1, 0, 0, 'dry', 'yes', 6, '0.8962513731336202', 'vote', '0.8962513731336202'),
  (3, 1, '2021-04-03 02:30:00', 1, 'no', 5, 3, '2.5', '71.5', '4.52', '51.922', '259.61', '121.3', 5, 0, 2, 0, 1, 1, 1, 'dry', 'no', 1, '0.5515737314522255', 'vote', '0.4484262685477744'),
  (4, 2, '2021-03-14 02:30:00', 2, 'no', 5, 1, '15.25', '91.0', '5.58', '39.702', '198.51', '5.58', 4, 1, 1, 0, 0, 1, 1, NULL, 'no', 2, '0.8774767874818407', 'vote', '0.12252321251815919'),
  (5, 2, '2021-04-03 02:30:00', 2, 'yes', 6, 1, '3.75', '111.0', '82.34', '46.80833333333333', '280.85', '82.34', 4, 2, 1, 0, 1, 1, 1, NULL, 'yes', 8, '0.5477060035256329', 'vote', '0.5477060035256329'),
  (6, 3, '2021-03-14 02:30:00', 3, 'no', 5, 2, '20.75', '70.75', '49.8', '55.384', '276.92', '53.61', 5, 0, 2, 2, 0, 1, 0, 'wet', 'no', 10, '0.5640984800226174', 'vote', '0.4359015199773826'),
  (7, 3, '2021-04-03 02:30:00', 3, 'no', 5, 0, '40.75', '90.75', '49.8', '55.384', '276.92', '0.0', 5, 0, 2, 2, 0, 1, 0, 'wet', 'yes', 5, '0.5869964297463166', 'vote', '0.5869964297463166'),
  (8, 4, '2021-03-14 02:30:00', 4, 'no', 0, 0, NULL, NULL, NULL, NULL, '0.0', '0.0', 0, 0, 0, 0, 0, 0, 0, NULL, 'yes', 9, '0.5926665999540697', 'vote', '0.5926665999540697'),
  (9, 4, '2021-04-03 02:30:00', 4, 'yes', 0, 0, NULL, NULL, NULL, NULL, '0.0', '0.0', 0, 0, 0, 0, 0, 0, 0, NULL, 'yes', 9, '0.5926665999540697', 'vote', '0.5926665999540697'),
  (10, 5, '2021-03-14 02:30:00', 0, 'no', 7, 2, '16.25', '95.0', '50.61', '52.395', '314.37', '124.99', 5, 2, 0, 1, 0, 1, 1, 'wet', 'no', 2, '0.8494723686970466', 'vote', '0.15052763130295338'),
  (11, 5, '2021-04-03 02:30:00', 0, 'no', 8, 1, '20.0', '115.0', '11.31', '46.52571428571428', '325.68', '11.31', 6, 2, 0, 1, 1, 1, 1, 'wet', 'no', 10, '0.811676021090197', 'vote', '0.1883239789098031'),
  (12, 6, '2021-03-14 02:30:00', 1, 'yes', 3, 2, '29.25', '87.75', '66.71', '54.11', '108.22', '66.71', 0, 3, 0, 1, 0, 0, 1, 'dry', 'yes', 6, '0.9739436957486151', 'vote', '0.9739436957486151'),
  (13, 6, '2021-04-03 02:30:00', 1, 'no', 6, 3, '7.75', '107.75', '37.98', '37.5725', '150.29', '42.07', 3, 3, 0, 1, 0, 0, 3, 'dry', 'yes', 6, '0.5126925850490733', 'vote', '0.5126925850490733'),
  (14, 7, '2021-03-14 02:30:00', 2, 'no', 5, 1, '29.0', '89.75', '1.65', '37.4', '187.0', '1.65', 3, 2, 2, 0, 2, 0, 0, NULL, 'yes', 4, '0.5341265462223723', 'vote', '0.5341265462223723'),
  (15, 7, '2021-04-03 02:30:00', NULL, 'no', 7, 2, '1.25', '109.75', '21.19', '41.30428571428571', '289.13', '102.13', 4, 3, 2, 0, 3, 0, 1, NULL, 'no', 1, '0.9026096017480523', 'vote', '0.09739039825194779');
CREATE TABLE expected_tree(number BIGINT, customer_id BIGINT, "snapshot" TIMESTAMP, region_id BIGINT, churned VARCHAR, "orders: days since the last" DOUBLE, "orders: last amount" DOUBLE, "regions: climate" VARCHAR, prediction VARCHAR, rule_id BIGINT, confidence DOUBLE, status VARCHAR, probability DOUBLE);
INSERT INTO expected_tree VALUES
  (0, 0, '2021-03-14 02:30:00', 0, 'yes', '84.0', '82.17', 'wet', 'yes', 1, '0.7333333333333333', 'vote', '0.7283179361395594'),
  (1, 0, '2021-04-03 02:30:00', NULL, 'no', '104.0', '82.17', NULL, 'yes', 1, '0.7333333333333333', 'vote', '0.7283179361395594'),
  (2, 1, '2021-03-14 02:30:00', 1, 'yes', '24.25', '55.5', 'dry', 'yes', 1, '0.7333333333333333', 'vote', '0.7283179361395594'),
  (3, 1, '2021-04-03 02:30:00', 1, 'no', '2.5', '4.52', 'dry', 'no', 4, '0.43243243243243246', 'vote', '0.4856140260656577'),
  (4, 2, '2021-03-14 02:30:00', 2, 'no', '15.25', '5.58', NULL, 'no', 2, '0.952054794520548', 'vote', '0.05482125091358966'),
  (5, 2, '2021-04-03 02:30:00', 2, 'yes', '3.75', '82.34', NULL, 'yes', 3, '0.7011494252873564', 'vote', '0.665753510730912'),
  (6, 3, '2021-03-14 02:30:00', 3, 'no', '20.75', '49.8', 'wet', 'yes', 1, '0.7333333333333333', 'vote', '0.7283179361395594'),
  (7, 3, '2021-04-03 02:30:00', 3, 'no', '40.75', '49.8', 'wet', 'yes', 1, '0.7333333333333333', 'vote', '0.7283179361395594'),
  (8, 4, '2021-03-14 02:30:00', 4, 'no', NULL, NULL, NULL, 'yes', 1, '0.7333333333333333', 'vote', '0.7283179361395594'),
  (9, 4, '2021-04-03 02:30:00', 4, 'yes', NULL, NULL, NULL, 'yes', 1, '0.7333333333333333', 'vote', '0.7283179361395594'),
  (10, 5, '2021-03-14 02:30:00', 0, 'no', '16.25', '50.61', 'wet', 'no', 2, '0.952054794520548', 'vote', '0.05482125091358966'),
  (11, 5, '2021-04-03 02:30:00', 0, 'no', '20.0', '11.31', 'wet', 'no', 2, '0.952054794520548', 'vote', '0.05482125091358966'),
  (12, 6, '2021-03-14 02:30:00', 1, 'yes', '29.25', '66.71', 'dry', 'yes', 1, '0.7333333333333333', 'vote', '0.7283179361395594'),
  (13, 6, '2021-04-03 02:30:00', 1, 'no', '7.75', '37.98', 'dry', 'no', 4, '0.43243243243243246', 'vote', '0.4856140260656577'),
  (14, 7, '2021-03-14 02:30:00', 2, 'no', '29.0', '1.65', NULL, 'yes', 1, '0.7333333333333333', 'vote', '0.7283179361395594'),
  (15, 7, '2021-04-03 02:30:00', NULL, 'no', '1.25', '21.19', NULL, 'no', 2, '0.952054794520548', 'vote', '0.05482125091358966');
CREATE TABLE orders(customer_id BIGINT, ordered_at TIMESTAMP, amount DOUBLE, gift BOOLEAN, product_id BIGINT);
INSERT INTO orders VALUES
  (0, '2020-12-20 02:30:00', '82.17', False, 1),
  (NULL, '2021-03-13 20:30:00', '1.34', True, 4),
  (1, '2021-03-22 02:30:00', '87.44', False, 1),
  (1, '2021-03-31 14:30:00', '4.52', False, 0),
  (1, '2021-02-17 20:30:00', '55.5', False, 3),
  (1, '2021-01-21 14:30:00', '82.81', False, 0),
  (1, '2021-03-17 08:30:00', '29.34', False, 5),
  (1, '2021-04-13 02:30:00', '27.82', False, 0),
  (2, '2021-04-11 14:30:00', '3.01', False, 1),
  (2, '2021-04-30 20:30:00', '45.11', False, 3),
  (2, '2021-04-14 02:30:00', '85.98', True, 3),
  (2, '2021-01-24 02:30:00', '68.73', False, 4),
  (2, '2021-02-26 20:30:00', '5.58', False, 1),
  (2, NULL, '12.54', NULL, 6),
  (2, '2021-01-20 08:30:00', '12.38', True, 5),
  (2, '2021-03-30 08:30:00', '82.34', True, 3),
  (2, '2021-02-06 20:30:00', '84.57', False, 0),
  (2, '2020-12-13 02:30:00', '27.25', False, 6),
  (NULL, '2021-04-30 08:30:00', '70.84', True, 0),
  (3, '2021-02-21 08:30:00', '49.8', False, 0),
  (3, '2021-01-28 14:30:00', '76.5', False, 5),
  (NULL, '2021-01-24 08:30:00', '34.71', False, 3),
  (3, '2021-02-17 20:30:00', '3.81', False, 0),
  (3, '2021-04-27 02:30:00', '56.55', True, 3),
  (3, '2021-04-19 20:30:00', '88.24', False, 1),
  (3, '2021-02-10 14:30:00', '83.88', False, 2),
  (3, '2021-04-08 02:30:00', '18.08', False, 6),
  (3, '2021-01-02 08:30:00', '62.93', False, 2),
  (4, NULL, '3.38', True, 0),
  (5, '2020-12-30 08:30:00', '62.97', False, 4),
  (5, '2020-12-29 14:30:00', NULL, True, 2),
  (5, '2021-03-14 02:30:00', '11.31', False, 3),
  (5, '2021-04-21 20:30:00', '77.82', True, 2),
  (5, '2021-02-13 20:30:00', '74.38', False, 1),
  (5, '2021-02-25 20:30:00', '50.61', True, 6),
  (5, '2020-12-09 02:30:00', '66.82', False, NULL),
  (NULL, '2021-03-05 20:30:00', '26.26', False, 4),
  (5, '2021-01-11 08:30:00', '53.39', False, 4),
  (5, '2021-01-09 08:30:00', '6.2', False, 5),
  (6, '2020-12-16 08:30:00', '41.51', True, 6),
  (6, '2021-03-26 08:30:00', NULL, False, NULL),
  (6, '2021-03-20 14:30:00', '4.09', False, 1),
  (6, '2021-02-12 20:30:00', '66.71', True, 1),
  (6, '2021-03-26 02:30:00', '37.98', False, 1),
  (6, '2021-02-12 08:30:00', NULL, True, 2),
  (7, '2021-04-01 20:30:00', '21.19', False, 1),
  (7, '2021-04-28 20:30:00', '9.54', False, 3),
  (7, '2020-12-14 08:30:00', '15.81', False, 0),
  (7, '2020-12-24 20:30:00', '40.48', False, 3),
  (7, '2021-03-26 02:30:00', '80.94', True, 3),
  (7, '2021-02-13 02:30:00', '1.65', False, 0),
  (7, '2021-02-08 14:30:00', '47.65', True, 6),
  (7, '2021-01-16 02:30:00', '81.41', True, 3);
CREATE TABLE products(product_id BIGINT, aisle VARCHAR);
INSERT INTO products VALUES
  (0, 'Toys0'),
  (1, 'toys1'),
  (2, 'food0'),
  (3, 'food1'),
  (4, NULL),
  (5, 'tools1');
CREATE TABLE regions(id BIGINT, climate VARCHAR);
INSERT INTO regions VALUES
  (0, 'wet'),
  (1, 'dry'),
  (2, NULL),
  (3, 'wet');
CREATE TABLE tree_bins(column_name VARCHAR, bin BIGINT, low DOUBLE, high DOUBLE, low_text VARCHAR, high_text VARCHAR);
CREATE TABLE tree_categories(condition_id BIGINT, "value" VARCHAR);
INSERT INTO tree_categories VALUES
  (7, 'wet'),
  (9, 'dry'),
  (12, 'wet'),
  (35, 'wet'),
  (36, 'dry'),
  (37, 'dry'),
  (37, 'wet'),
  (39, 'dry'),
  (39, 'wet');
CREATE TABLE tree_columns("level" BIGINT, column_name VARCHAR, kind VARCHAR, value_type VARCHAR, is_needed BOOLEAN, dependency DOUBLE, accuracy DOUBLE, granules BIGINT, unseen_sql VARCHAR, unseen_points VARCHAR, design_effect DOUBLE, folds_entered BIGINT);
INSERT INTO tree_columns VALUES
  (1, 'orders: days since the last', 'number', 'number', True, NULL, NULL, NULL, NULL, NULL, '1.914', NULL),
  (2, 'orders: last amount', 'number', 'number', True, NULL, NULL, NULL, NULL, NULL, '1.92', NULL),
  (3, 'regions: climate', 'nominal', 'text', True, NULL, NULL, NULL, 'NOT CASE WHEN CAST("regions: climate" AS TEXT) COLLATE "C" IN ('''', '' '', ''?'', ''NA'') THEN NULL ELSE CAST("regions: climate" AS TEXT) COLLATE "C" END IN (''dry'', ''wet'')', NULL, '1.957', NULL);
CREATE TABLE tree_conditions(condition_id BIGINT, part VARCHAR, part_id BIGINT, column_name VARCHAR, test VARCHAR, "value" VARCHAR, low DOUBLE, high DOUBLE, takes_missing BOOLEAN, condition VARCHAR, wording VARCHAR, unseen_share DOUBLE);
INSERT INTO tree_conditions VALUES
  (1, 'drivers', 1, 'orders: days since the last', 'interval', NULL, NULL, '20.0', False, 'orders: days since the last <= 20', NULL, NULL),
  (2, 'drivers', 2, 'orders: days since the last', 'interval', NULL, '20.0', NULL, False, 'orders: days since the last > 20', NULL, NULL),
  (3, 'drivers', 3, 'orders: days since the last', 'missing', NULL, NULL, NULL, True, 'orders: days since the last is missing', NULL, NULL),
  (4, 'drivers', 4, 'orders: last amount', 'interval', NULL, NULL, '63.0', False, 'orders: last amount <= 63', NULL, NULL),
  (5, 'drivers', 5, 'orders: last amount', 'interval', NULL, '63.0', NULL, False, 'orders: last amount > 63', NULL, NULL),
  (6, 'drivers', 6, 'orders: last amount', 'missing', NULL, NULL, NULL, True, 'orders: last amount is missing', NULL, NULL),
  (7, 'drivers', 7, 'regions: climate', 'values', 'wet', NULL, NULL, False, 'regions: climate = wet', NULL, NULL),
  (8, 'drivers', 8, 'regions: climate', 'missing', NULL, NULL, NULL, True, 'regions: climate is missing', NULL, NULL),
  (9, 'drivers', 9, 'regions: climate', 'values', 'dry', NULL, NULL, False, 'regions: climate = dry', NULL, NULL),
  (10, 'segments', 1, 'orders: days since the last', 'interval', NULL, NULL, '19.5', False, 'orders: days since the last <= 19.5', NULL, NULL),
  (11, 'segments', 1, 'orders: last amount', 'interval', NULL, NULL, '63.0', True, '(orders: last amount <= 63 or missing)', NULL, NULL),
  (12, 'segments', 1, 'regions: climate', 'values', 'wet', NULL, NULL, True, '(regions: climate = wet or missing)', NULL, NULL),
  (13, 'profile', 1, 'orders: days since the last', 'interval', NULL, NULL, '3.375', False, 'orders: days since the last <= 3.375', NULL, NULL),
  (14, 'profile', 2, 'orders: days since the last', 'interval', NULL, '3.375', '6.625', False, '3.375 < orders: days since the last <= 6.625', NULL, NULL),
  (15, 'profile', 3, 'orders: days since the last', 'interval', NULL, '6.625', '11.375', False, '6.625 < orders: days since the last <= 11.375', NULL, NULL),
  (16, 'profile', 4, 'orders: days since the last', 'interval', NULL, '11.375', '15.375', False, '11.375 < orders: days since the last <= 15.375', NULL, NULL),
  (17, 'profile', 5, 'orders: days since the last', 'interval', NULL, '15.375', '19.875', False, '15.375 < orders: days since the last <= 19.875', NULL, NULL),
  (18, 'profile', 6, 'orders: days since the last', 'interval', NULL, '19.875', '27.125', False, '19.875 < orders: days since the last <= 27.125', NULL, NULL),
  (19, 'profile', 7, 'orders: days since the last', 'interval', NULL, '27.125', '36.375', False, '27.125 < orders: days since the last <= 36.375', NULL, NULL),
  (20, 'profile', 8, 'orders: days since the last', 'interval', NULL, '36.375', '50.875', False, '36.375 < orders: days since the last <= 50.875', NULL, NULL),
  (21, 'profile', 9, 'orders: days since the last', 'interval', NULL, '50.875', '73.125', False, '50.875 < orders: days since the last <= 73.125', NULL, NULL),
  (22, 'profile', 10, 'orders: days since the last', 'interval', NULL, '73.125', NULL, False, 'orders: days since the last > 73.125', NULL, NULL),
  (23, 'profile', 11, 'orders: days since the last', 'missing', NULL, NULL, NULL, True, 'orders: days since the last is missing', NULL, NULL),
  (24, 'profile', 12, 'orders: last amount', 'interval', NULL, NULL, '12.16', False, 'orders: last amount <= 12.16', NULL, NULL),
  (25, 'profile', 13, 'orders: last amount', 'interval', NULL, '12.16', '20.735', False, '12.16 < orders: last amount <= 20.735', NULL, NULL),
  (26, 'profile', 14, 'orders: last amount', 'interval', NULL, '20.735', '27.965', False, '20.735 < orders: last amount <= 27.965', NULL, NULL),
  (27, 'profile', 15, 'orders: last amount', 'interval', NULL, '27.965', '39.96', False, '27.965 < orders: last amount <= 39.96', NULL, NULL),
  (28, 'profile', 16, 'orders: last amount', 'interval', NULL, '39.96', '47.03', False, '39.96 < orders: last amount <= 47.03', NULL, NULL),
  (29, 'profile', 17, 'orders: last amount', 'interval', NULL, '47.03', '56.495', False, '47.03 < orders: last amount <= 56.495', NULL, NULL),
  (30, 'profile', 18, 'orders: last amount', 'interval', NULL, '56.495', '67.105', False, '56.495 < orders: last amount <= 67.105', NULL, NULL),
  (31, 'profile', 19, 'orders: last amount', 'interval', NULL, '67.105', '74.44', False, '67.105 < orders: last amount <= 74.44', NULL, NULL),
  (32, 'profile', 20, 'orders: last amount', 'interval', NULL, '74.44', '83.475', False, '74.44 < orders: last amount <= 83.475', NULL, NULL),
  (33, 'profile', 21, 'orders: last amount', 'interval', NULL, '83.475', NULL, False, 'orders: last amount > 83.475', NULL, NULL),
  (34, 'profile', 22, 'orders: last amount', 'missing', NULL, NULL, NULL, True, 'orders: last amount is missing', NULL, NULL),
  (35, 'profile', 23, 'regions: climate', 'values', 'wet', NULL, NULL, False, 'regions: climate = wet', NULL, NULL),
  (36, 'profile', 24, 'regions: climate', 'values', 'dry', NULL, NULL, False, 'regions: climate = dry', NULL, NULL),
  (37, 'profile', 25, 'regions: climate', 'other_values', NULL, NULL, NULL, False, 'regions: climate not in (dry, wet)', NULL, NULL),
  (38, 'profile', 26, 'regions: climate', 'missing', NULL, NULL, NULL, True, 'regions: climate is missing', NULL, NULL),
  (39, 'columns', 3, 'regions: climate', 'other_values', NULL, NULL, NULL, False, 'regions: climate not in (dry, wet)', NULL, NULL);
CREATE TABLE tree_counts(node_id BIGINT, "label" VARCHAR, row_count BIGINT);
INSERT INTO tree_counts VALUES
  (0, 'no', 269),
  (0, 'yes', 331),
  (5, 'no', 181),
  (5, 'yes', 89),
  (6, 'no', 155),
  (6, 'yes', 28),
  (4, 'no', 16),
  (4, 'yes', 21),
  (2, 'no', 139),
  (2, 'yes', 7),
  (3, 'no', 26),
  (3, 'yes', 61),
  (1, 'no', 88),
  (1, 'yes', 242);
CREATE TABLE tree_drivers(group_id BIGINT, column_name VARCHAR, importance DOUBLE, stand_ins VARCHAR, condition VARCHAR, condition_sql VARCHAR, row_count BIGINT, rate DOUBLE, commonest_label VARCHAR, commonest_share DOUBLE);
INSERT INTO tree_drivers VALUES
  (1, 'orders: days since the last', '0.620943981062266', '[]', 'orders: days since the last <= 20', 'CAST("orders: days since the last" AS DOUBLE) <= 20', 270, '0.6703703703703704', 'no', '0.6703703703703704'),
  (2, 'orders: days since the last', '0.620943981062266', '[]', 'orders: days since the last > 20', 'NULLIF(CAST("orders: days since the last" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) > 20', 265, '0.24150943396226415', 'yes', '0.7584905660377359'),
  (3, 'orders: days since the last', '0.620943981062266', '[]', 'orders: days since the last is missing', 'NULLIF(CAST("orders: days since the last" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL', 65, '0.36923076923076925', 'yes', '0.6307692307692307'),
  (4, 'orders: last amount', '0.2573494755977942', '["orders: mean amount"]', 'orders: last amount <= 63', 'CAST("orders: last amount" AS DOUBLE) <= 63', 349, '0.6074498567335244', 'no', '0.6074498567335244'),
  (5, 'orders: last amount', '0.2573494755977942', '["orders: mean amount"]', 'orders: last amount > 63', 'NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) > 63', 180, '0.17777777777777778', 'yes', '0.8222222222222222'),
  (6, 'orders: last amount', '0.2573494755977942', '["orders: mean amount"]', 'orders: last amount is missing', 'NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL', 71, '0.352112676056338', 'yes', '0.647887323943662'),
  (7, 'regions: climate', '0.12170654333993998', '["region_id"]', 'regions: climate = wet', '"regions: climate" = ''wet''', 228, '0.5307017543859649', 'no', '0.5307017543859649'),
  (8, 'regions: climate', '0.12170654333993998', '["region_id"]', 'regions: climate is missing', 'CASE WHEN CAST("regions: climate" AS TEXT) COLLATE "C" IN ('''', '' '', ''?'', ''NA'') THEN NULL ELSE CAST("regions: climate" AS TEXT) COLLATE "C" END IS NULL', 256, '0.51171875', 'no', '0.51171875'),
  (9, 'regions: climate', '0.12170654333993998', '["region_id"]', 'regions: climate = dry', '"regions: climate" = ''dry''', 116, '0.14655172413793102', 'yes', '0.853448275862069');
CREATE TABLE tree_links(link_id BIGINT, table_name VARCHAR, "location" VARCHAR, key_column VARCHAR, parent_table VARCHAR, parent_key VARCHAR, time_column VARCHAR, by_day BOOLEAN, reading VARCHAR, as_of VARCHAR);
INSERT INTO tree_links VALUES
  (1, 'orders', './orders.csv', 'customer_id', NULL, 'customer_id', 'ordered_at', False, '[{"form": {"missing": [""], "stored_as": "integer", "whole": true}, "kind": "number", "name": "customer_id", "type": "integer"}, {"form": {"missing": [""]}, "kind": "timestamp", "name": "ordered_at", "type": "text"}, {"form": {"decimal": ".", "missing": [""], "stored_as": "number"}, "kind": "number", "name": "amount", "type": "number"}]', '[{"form": {"missing": [""]}, "kind": "timestamp", "name": "snapshot", "type": "text"}]'),
  (2, 'regions', './regions.csv', 'id', NULL, 'region_id', NULL, False, '[{"form": {"missing": [""], "stored_as": "integer", "whole": true}, "kind": "number", "name": "id", "type": "integer"}, {"form": {"missing": [""], "stored_as": "text"}, "kind": "nominal", "name": "climate", "type": "text"}]', NULL);
CREATE TABLE tree_model(format VARCHAR, format_version BIGINT, decision VARCHAR, decision_type VARCHAR, labels VARCHAR, "method" VARCHAR, "options" VARCHAR, row_count BIGINT, node_count BIGINT, rule_count BIGINT, accuracy DOUBLE, sql_dialect VARCHAR, parts VARCHAR, source_columns VARCHAR, kind VARCHAR, "label" VARCHAR, rate DOUBLE, held_out_rows BIGINT, has_signal BOOLEAN, auc DOUBLE, log_loss DOUBLE, held_out_accuracy DOUBLE, lift DOUBLE, r2 DOUBLE, mae DOUBLE, ks DOUBLE, gini DOUBLE, calibration VARCHAR, evidence VARCHAR, interval_low DOUBLE, interval_high DOUBLE, certain_from DOUBLE, scale_score DOUBLE, scale_odds DOUBLE, scale_doubling DOUBLE, folds BIGINT, unit_weight DOUBLE, weighting_effect DOUBLE, design_effect DOUBLE, reading VARCHAR, checksum VARCHAR);
INSERT INTO tree_model VALUES
  ('roughsql', 4, 'churned', 'text', '["no", "yes"]', 'auto', '{"full": false, "key": null, "max_rules": 4, "related": ["orders", "products", "regions"], "source": "customers.csv"}', 600, 7, 4, '0.7633333333333333', 'duckdb', 'columns,drivers,segments,profile,conditions,categories,links,related,bins,nodes,values,counts,rates,rules,model', '["customer_id", "number", "orders in the last 30 days", "orders so far", "orders with aisle Toys0", "orders with aisle food0", "orders with aisle food1", "orders with aisle tools1", "orders with aisle toys1", "orders with gift false", "orders with gift true", "orders: days since the first", "orders: days since the last", "orders: last amount", "orders: mean amount", "orders: total amount", "orders: total amount in the last 30 days", "region_id", "regions: climate", "snapshot"]', 'tree', 'no', '0.4483333333333333', 600, True, '0.7629317607413648', '0.5301252708451684', '0.7466666666666667', '2.1370441073043303', NULL, NULL, NULL, NULL, '[{"observed": 0.9811320754716981, "predicted": 0.9366067665284907, "share": 0.08833333333333333}, {"observed": 0.7846153846153846, "predicted": 0.8600007951223212, "share": 0.10833333333333334}, {"observed": 0.7758620689655172, "predicted": 0.7658751133882947, "share": 0.09666666666666666}, {"observed": 0.4027777777777778, "predicted": 0.3545931159942861, "share": 0.12}, {"observed": 0.3148148148148148, "predicted": 0.34504514034162276, "share": 0.09}, {"observed": 0.26153846153846155, "predicted": 0.34052095778928804, "share": 0.10833333333333334}, {"observed": 0.3333333333333333, "predicted": 0.3278220262418612, "share": 0.095}, {"observed": 0.2608695652173913, "predicted": 0.27450345753733985, "share": 0.115}, {"observed": 0.2647058823529412, "predicted": 0.27342015436444056, "share": 0.11333333333333333}, {"observed": 0.07692307692307693, "predicted": 0.06039895878864543, "share": 0.065}]', 'clear', '0.7119343142952538', '0.8073440576507208', NULL, NULL, NULL, NULL, NULL, '1.0', '1.0', '1.171', '{"bare_missing": "NA", "forms": {"churned": {"stored_as": "text", "truths": ["no", "yes"]}, "orders: days since the last": {}, "orders: last amount": {}, "regions: climate": {"stored_as": "text"}}, "missing": ["?"], "separator": ","}', '7a6f15aa007b876087d2e74ac3e52a506271c2a29fb97a809a62c0c915d0ed44');
CREATE TABLE tree_nodes(node_id BIGINT, parent_id BIGINT, depth BIGINT, walk_order BIGINT, column_name VARCHAR, test VARCHAR, "value" VARCHAR, low DOUBLE, high DOUBLE, takes_missing BOOLEAN, condition VARCHAR, condition_sql VARCHAR, conditions_sql VARCHAR, "label" VARCHAR, support BIGINT, confidence DOUBLE, region VARCHAR, is_leaf BOOLEAN, status VARCHAR, probability DOUBLE, estimate DOUBLE, mean DOUBLE, deviation DOUBLE, wording VARCHAR);
INSERT INTO tree_nodes VALUES
  (0, NULL, 0, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '1 = 1', 'yes', 600, '0.5516666666666666', 'boundary', False, 'fallback', '0.5516666666666666', NULL, NULL, NULL, NULL),
  (5, 0, 1, 2, 'orders: days since the last', 'interval', NULL, NULL, '20.0', False, 'orders: days since the last <= 20', 'CAST("orders: days since the last" AS DOUBLE) <= 20', 'CAST("orders: days since the last" AS DOUBLE) <= 20', 'no', 270, '0.6703703703703704', 'boundary', False, 'fallback', '0.6629239181222077', NULL, NULL, NULL, NULL),
  (6, 5, 2, 3, 'orders: last amount', 'interval', NULL, NULL, '63.0', True, '(orders: last amount <= 63 or missing)', '((CAST("orders: last amount" AS DOUBLE) <= 63) OR (NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL))', 'CAST("orders: days since the last" AS DOUBLE) <= 20 AND ((CAST("orders: last amount" AS DOUBLE) <= 63) OR (NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL))', 'no', 183, '0.8469945355191257', 'boundary', False, 'fallback', '0.8380295118640124', NULL, NULL, NULL, NULL),
  (4, 6, 3, 4, 'regions: climate', 'values', 'dry', NULL, NULL, False, 'regions: climate = dry', '"regions: climate" = ''dry''', 'CAST("orders: days since the last" AS DOUBLE) <= 20 AND ((CAST("orders: last amount" AS DOUBLE) <= 63) OR (NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL)) AND "regions: climate" = ''dry''', 'no', 37, '0.43243243243243246', 'boundary', True, 'vote', '0.5143859739343423', NULL, NULL, NULL, NULL),
  (2, 6, 3, 5, 'regions: climate', 'values', 'wet', NULL, NULL, True, '(regions: climate = wet or missing)', '((CASE WHEN CAST("regions: climate" AS TEXT) COLLATE "C" IN ('''', '' '', ''?'', ''NA'') THEN NULL ELSE CAST("regions: climate" AS TEXT) COLLATE "C" END = ''wet'') OR (CASE WHEN CAST("regions: climate" AS TEXT) COLLATE "C" IN ('''', '' '', ''?'', ''NA'') THEN NULL ELSE CAST("regions: climate" AS TEXT) COLLATE "C" END IS NULL))', 'CAST("orders: days since the last" AS DOUBLE) <= 20 AND ((CAST("orders: last amount" AS DOUBLE) <= 63) OR (NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL)) AND ((CASE WHEN CAST("regions: climate" AS TEXT) COLLATE "C" IN ('''', '' '', ''?'', ''NA'') THEN NULL ELSE CAST("regions: climate" AS TEXT) COLLATE "C" END = ''wet'') OR (CASE WHEN CAST("regions: climate" AS TEXT) COLLATE "C" IN ('''', '' '', ''?'', ''NA'') THEN NULL ELSE CAST("regions: climate" AS TEXT) COLLATE "C" END IS NULL))', 'no', 146, '0.952054794520548', 'boundary', True, 'vote', '0.9451787490864102', NULL, NULL, NULL, NULL),
  (3, 5, 2, 6, 'orders: last amount', 'interval', NULL, '63.0', NULL, False, 'orders: last amount > 63', 'NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) > 63', 'CAST("orders: days since the last" AS DOUBLE) <= 20 AND NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) > 63', 'yes', 87, '0.7011494252873564', 'boundary', True, 'vote', '0.665753510730912', NULL, NULL, NULL, NULL),
  (1, 0, 1, 7, 'orders: days since the last', 'interval', NULL, '20.0', NULL, True, '(orders: days since the last > 20 or missing)', '((NULLIF(CAST("orders: days since the last" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) > 20) OR (NULLIF(CAST("orders: days since the last" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL))', '((NULLIF(CAST("orders: days since the last" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) > 20) OR (NULLIF(CAST("orders: days since the last" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL))', 'yes', 330, '0.7333333333333333', 'boundary', True, 'vote', '0.7283179361395594', NULL, NULL, NULL, NULL);
CREATE TABLE tree_profile(group_id BIGINT, column_name VARCHAR, condition VARCHAR, row_count BIGINT);
INSERT INTO tree_profile VALUES
  (1, 'orders: days since the last', 'orders: days since the last <= 3.375', 56),
  (2, 'orders: days since the last', '3.375 < orders: days since the last <= 6.625', 52),
  (3, 'orders: days since the last', '6.625 < orders: days since the last <= 11.375', 54),
  (4, 'orders: days since the last', '11.375 < orders: days since the last <= 15.375', 52),
  (5, 'orders: days since the last', '15.375 < orders: days since the last <= 19.875', 52),
  (6, 'orders: days since the last', '19.875 < orders: days since the last <= 27.125', 55),
  (7, 'orders: days since the last', '27.125 < orders: days since the last <= 36.375', 53),
  (8, 'orders: days since the last', '36.375 < orders: days since the last <= 50.875', 54),
  (9, 'orders: days since the last', '50.875 < orders: days since the last <= 73.125', 54),
  (10, 'orders: days since the last', 'orders: days since the last > 73.125', 53),
  (11, 'orders: days since the last', 'orders: days since the last is missing', 65),
  (12, 'orders: last amount', 'orders: last amount <= 12.16', 53),
  (13, 'orders: last amount', '12.16 < orders: last amount <= 20.735', 53),
  (14, 'orders: last amount', '20.735 < orders: last amount <= 27.965', 53),
  (15, 'orders: last amount', '27.965 < orders: last amount <= 39.96', 53),
  (16, 'orders: last amount', '39.96 < orders: last amount <= 47.03', 52),
  (17, 'orders: last amount', '47.03 < orders: last amount <= 56.495', 53),
  (18, 'orders: last amount', '56.495 < orders: last amount <= 67.105', 53),
  (19, 'orders: last amount', '67.105 < orders: last amount <= 74.44', 53),
  (20, 'orders: last amount', '74.44 < orders: last amount <= 83.475', 53),
  (21, 'orders: last amount', 'orders: last amount > 83.475', 53),
  (22, 'orders: last amount', 'orders: last amount is missing', 71),
  (23, 'regions: climate', 'regions: climate = wet', 228),
  (24, 'regions: climate', 'regions: climate = dry', 116),
  (25, 'regions: climate', 'regions: climate not in (dry, wet)', 0),
  (26, 'regions: climate', 'regions: climate is missing', 256);
CREATE TABLE tree_rates(node_id BIGINT, "label" VARCHAR, probability DOUBLE);
INSERT INTO tree_rates VALUES
  (0, 'no', '0.4483333333333333'),
  (0, 'yes', '0.5516666666666666'),
  (5, 'no', '0.6629239181222077'),
  (5, 'yes', '0.33707608187779237'),
  (6, 'no', '0.8380295118640124'),
  (6, 'yes', '0.16197048813598752'),
  (4, 'no', '0.5143859739343423'),
  (4, 'yes', '0.4856140260656577'),
  (2, 'no', '0.9451787490864102'),
  (2, 'yes', '0.05482125091358966'),
  (3, 'no', '0.3342464892690879'),
  (3, 'yes', '0.665753510730912'),
  (1, 'no', '0.2716820638604407'),
  (1, 'yes', '0.7283179361395594');
CREATE TABLE tree_related(related_id BIGINT, column_name VARCHAR, table_name VARCHAR, "aggregate" VARCHAR, of_table VARCHAR, of_column VARCHAR, where_table VARCHAR, where_column VARCHAR, where_value VARCHAR, "days" BIGINT, places BIGINT);
INSERT INTO tree_related VALUES
  (1, 'orders: days since the last', 'orders', 'days since the last', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (2, 'orders: last amount', 'orders', 'last', 'orders', 'amount', NULL, NULL, NULL, NULL, NULL),
  (3, 'regions: climate', 'regions', 'lookup', 'regions', 'climate', NULL, NULL, NULL, NULL, NULL);
CREATE TABLE tree_rules(rule_id BIGINT, conditions VARCHAR, conditions_sql VARCHAR, "label" VARCHAR, support BIGINT, confidence DOUBLE, length BIGINT, region VARCHAR, status VARCHAR, probability DOUBLE, estimate DOUBLE, mean DOUBLE);
INSERT INTO tree_rules VALUES
  (1, '(orders: days since the last > 20 or missing)', '((NULLIF(CAST("orders: days since the last" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) > 20) OR (NULLIF(CAST("orders: days since the last" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL))', 'yes', 330, '0.7333333333333333', 1, 'boundary', 'vote', '0.7283179361395594', NULL, NULL),
  (2, 'orders: days since the last <= 20 and (orders: last amount <= 63 or missing) and (regions: climate = wet or missing)', 'CAST("orders: days since the last" AS DOUBLE) <= 20 AND ((CAST("orders: last amount" AS DOUBLE) <= 63) OR (NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL)) AND ((CASE WHEN CAST("regions: climate" AS TEXT) COLLATE "C" IN ('''', '' '', ''?'', ''NA'') THEN NULL ELSE CAST("regions: climate" AS TEXT) COLLATE "C" END = ''wet'') OR (CASE WHEN CAST("regions: climate" AS TEXT) COLLATE "C" IN ('''', '' '', ''?'', ''NA'') THEN NULL ELSE CAST("regions: climate" AS TEXT) COLLATE "C" END IS NULL))', 'no', 146, '0.952054794520548', 3, 'boundary', 'vote', '0.9451787490864102', NULL, NULL),
  (3, 'orders: days since the last <= 20 and orders: last amount > 63', 'CAST("orders: days since the last" AS DOUBLE) <= 20 AND NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) > 63', 'yes', 87, '0.7011494252873564', 2, 'boundary', 'vote', '0.665753510730912', NULL, NULL),
  (4, 'orders: days since the last <= 20 and (orders: last amount <= 63 or missing) and regions: climate = dry', 'CAST("orders: days since the last" AS DOUBLE) <= 20 AND ((CAST("orders: last amount" AS DOUBLE) <= 63) OR (NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL)) AND "regions: climate" = ''dry''', 'no', 37, '0.43243243243243246', 3, 'boundary', 'vote', '0.5143859739343423', NULL, NULL);
CREATE TABLE tree_segments(segment_id BIGINT, conditions VARCHAR, conditions_sql VARCHAR, length BIGINT, row_count BIGINT, rate DOUBLE, lift DOUBLE, caught DOUBLE, held_out_rate DOUBLE);
INSERT INTO tree_segments VALUES
  (1, 'orders: days since the last <= 19.5 and (orders: last amount <= 63 or missing) and (regions: climate = wet or missing)', 'CAST("orders: days since the last" AS DOUBLE) <= 19.5 AND ((CAST("orders: last amount" AS DOUBLE) <= 63) OR (NULLIF(CAST("orders: last amount" AS DOUBLE), CAST(''NaN'' AS DOUBLE)) IS NULL)) AND ((CASE WHEN CAST("regions: climate" AS TEXT) COLLATE "C" IN ('''', '' '', ''?'', ''NA'') THEN NULL ELSE CAST("regions: climate" AS TEXT) COLLATE "C" END = ''wet'') OR (CASE WHEN CAST("regions: climate" AS TEXT) COLLATE "C" IN ('''', '' '', ''?'', ''NA'') THEN NULL ELSE CAST("regions: climate" AS TEXT) COLLATE "C" END IS NULL))', 3, 142, '0.9577464788732394', '2.1362374993455155', '0.5055762081784386', '0.90625');
CREATE TABLE tree_values(node_id BIGINT, "value" VARCHAR);
INSERT INTO tree_values VALUES
  (4, 'dry'),
  (2, 'wet');
