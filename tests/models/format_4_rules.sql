-- Rule sets in format version 4, and the answers that they gave when they were written.
-- Every release must open them and give the same answers. Never edit this file.

CREATE TABLE buses_categories(condition_id BIGINT, "value" VARCHAR);
CREATE TABLE buses_columns("level" BIGINT, column_name VARCHAR, kind VARCHAR, value_type VARCHAR, is_needed BOOLEAN, dependency DOUBLE, accuracy DOUBLE, granules BIGINT, unseen_sql VARCHAR, unseen_points VARCHAR, design_effect DOUBLE, folds_entered BIGINT);
INSERT INTO buses_columns VALUES
  (1, 'symptom1', 'number', 'number', True, NULL, NULL, NULL, 'NULLIF("symptom1", CAST(''NaN'' AS DOUBLE)) IS NULL', NULL, '1.0', NULL),
  (2, 'symptom2', 'number', 'number', True, NULL, NULL, NULL, 'NULLIF("symptom2", CAST(''NaN'' AS DOUBLE)) IS NULL', NULL, '1.0', NULL);
CREATE TABLE buses_conditions(condition_id BIGINT, part VARCHAR, part_id BIGINT, column_name VARCHAR, test VARCHAR, "value" VARCHAR, low DOUBLE, high DOUBLE, takes_missing BOOLEAN, condition VARCHAR, wording VARCHAR, unseen_share DOUBLE);
INSERT INTO buses_conditions VALUES
  (1, 'drivers', 1, 'symptom1', 'interval', NULL, NULL, '22.0', False, 'symptom1 <= 21', '{"span": [5.0, 21.0], "words": []}', NULL),
  (2, 'drivers', 2, 'symptom1', 'interval', NULL, '22.0', NULL, False, 'symptom1 >= 22.5', '{"span": [22.5, 40.0], "words": []}', NULL),
  (3, 'drivers', 3, 'symptom2', 'interval', NULL, NULL, '17.2', False, 'symptom2 <= 17', '{"span": [2.0, 17.0], "words": []}', NULL),
  (4, 'drivers', 4, 'symptom2', 'interval', NULL, '17.2', NULL, False, 'symptom2 >= 17.5', '{"span": [17.5, 39.0], "words": []}', NULL),
  (5, 'profile', 1, 'symptom1', 'interval', NULL, NULL, '9.875', False, 'symptom1 <= 9.875', NULL, NULL),
  (6, 'profile', 2, 'symptom1', 'interval', NULL, '9.875', '10.25', False, '9.875 < symptom1 <= 10.25', NULL, NULL),
  (7, 'profile', 3, 'symptom1', 'interval', NULL, '10.25', '14.25', False, '10.25 < symptom1 <= 14.25', NULL, NULL),
  (8, 'profile', 4, 'symptom1', 'interval', NULL, '14.25', '19.5', False, '14.25 < symptom1 <= 19.5', NULL, NULL),
  (9, 'profile', 5, 'symptom1', 'interval', NULL, '19.5', '21.75', False, '19.5 < symptom1 <= 21.75', NULL, NULL),
  (10, 'profile', 6, 'symptom1', 'interval', NULL, '21.75', '25.5', False, '21.75 < symptom1 <= 25.5', NULL, NULL),
  (11, 'profile', 7, 'symptom1', 'interval', NULL, '25.5', '29.15', False, '25.5 < symptom1 <= 29.15', NULL, NULL),
  (12, 'profile', 8, 'symptom1', 'interval', NULL, '29.15', '31.75', False, '29.15 < symptom1 <= 31.75', NULL, NULL),
  (13, 'profile', 9, 'symptom1', 'interval', NULL, '31.75', '33.75', False, '31.75 < symptom1 <= 33.75', NULL, NULL),
  (14, 'profile', 10, 'symptom1', 'interval', NULL, '33.75', NULL, False, 'symptom1 > 33.75', NULL, NULL),
  (15, 'profile', 11, 'symptom1', 'missing', NULL, NULL, NULL, True, 'symptom1 is missing', NULL, NULL),
  (16, 'profile', 12, 'symptom2', 'interval', NULL, NULL, '3.5', False, 'symptom2 <= 3.5', NULL, NULL),
  (17, 'profile', 13, 'symptom2', 'interval', NULL, '3.5', '9.25', False, '3.5 < symptom2 <= 9.25', NULL, NULL),
  (18, 'profile', 14, 'symptom2', 'interval', NULL, '9.25', '11.0', False, '9.25 < symptom2 <= 11', NULL, NULL),
  (19, 'profile', 15, 'symptom2', 'interval', NULL, '11.0', '15.0', False, '11 < symptom2 <= 15', NULL, NULL),
  (20, 'profile', 16, 'symptom2', 'interval', NULL, '15.0', '17.25', False, '15 < symptom2 <= 17.25', NULL, NULL),
  (21, 'profile', 17, 'symptom2', 'interval', NULL, '17.25', '17.5', False, '17.25 < symptom2 <= 17.5', NULL, NULL),
  (22, 'profile', 18, 'symptom2', 'interval', NULL, '17.5', '19.5', False, '17.5 < symptom2 <= 19.5', NULL, NULL),
  (23, 'profile', 19, 'symptom2', 'interval', NULL, '19.5', '22.5', False, '19.5 < symptom2 <= 22.5', NULL, NULL),
  (24, 'profile', 20, 'symptom2', 'interval', NULL, '22.5', '27.75', False, '22.5 < symptom2 <= 27.75', NULL, NULL),
  (25, 'profile', 21, 'symptom2', 'interval', NULL, '27.75', '32.5', False, '27.75 < symptom2 <= 32.5', NULL, NULL),
  (26, 'profile', 22, 'symptom2', 'interval', NULL, '32.5', NULL, False, 'symptom2 > 32.5', NULL, NULL),
  (27, 'profile', 23, 'symptom2', 'missing', NULL, NULL, NULL, True, 'symptom2 is missing', NULL, NULL),
  (28, 'rules', 1, 'symptom1', 'interval', NULL, '17.999999999999996', NULL, False, 'symptom1 >= 18', '{"span": [18.0, 18.000000000000004], "words": []}', NULL),
  (29, 'rules', 2, 'symptom2', 'interval', NULL, '16.999999999999996', NULL, False, 'symptom2 >= 17', '{"span": [17.0, 17.000000000000004], "words": []}', NULL),
  (30, 'rules', 3, 'symptom1', 'interval', NULL, NULL, '21.0', False, 'symptom1 <= 21', NULL, NULL),
  (31, 'rules', 4, 'symptom1', 'interval', NULL, '30.999999999999996', NULL, False, 'symptom1 >= 31', '{"span": [31.0, 31.000000000000004], "words": []}', NULL),
  (32, 'rules', 5, 'symptom2', 'interval', NULL, NULL, '9.0', False, 'symptom2 <= 9', NULL, NULL),
  (33, 'rules', 6, 'symptom1', 'interval', NULL, NULL, '5.0', False, 'symptom1 <= 5', NULL, NULL),
  (34, 'columns', 1, 'symptom1', 'missing', NULL, NULL, NULL, True, 'symptom1 is missing', NULL, NULL),
  (35, 'columns', 2, 'symptom2', 'missing', NULL, NULL, NULL, True, 'symptom2 is missing', NULL, NULL);
CREATE TABLE buses_counts(rule_id BIGINT, "label" VARCHAR, row_count BIGINT);
INSERT INTO buses_counts VALUES
  (1, '1', 4),
  (1, '2', 7),
  (2, '1', 4),
  (2, '2', 7),
  (3, '0', 4),
  (3, '1', 4),
  (4, '2', 4),
  (5, '0', 3),
  (6, '0', 1);
CREATE TABLE buses_drivers(group_id BIGINT, column_name VARCHAR, importance DOUBLE, stand_ins VARCHAR, condition VARCHAR, condition_sql VARCHAR, row_count BIGINT, rate DOUBLE, commonest_label VARCHAR, commonest_share DOUBLE);
INSERT INTO buses_drivers VALUES
  (1, 'symptom1', '0.631578947368421', '[]', 'symptom1 <= 21', '"symptom1" <= 22', 8, '0.5', '0', '0.5'),
  (2, 'symptom1', '0.631578947368421', '[]', 'symptom1 >= 22.5', 'NULLIF("symptom1", CAST(''NaN'' AS DOUBLE)) > 22', 9, '0.0', '2', '0.7777777777777778'),
  (3, 'symptom2', '0.3684210526315789', '[]', 'symptom2 <= 17', '"symptom2" <= 17.2e0', 7, '0.5714285714285714', '0', '0.5714285714285714'),
  (4, 'symptom2', '0.3684210526315789', '[]', 'symptom2 >= 17.5', 'NULLIF("symptom2", CAST(''NaN'' AS DOUBLE)) > 17.2e0', 10, '0.0', '2', '0.7');
CREATE TABLE buses_labels("label" VARCHAR, row_count BIGINT, place BIGINT);
INSERT INTO buses_labels VALUES
  ('0', 4, 1),
  ('1', 6, 2),
  ('2', 7, 3);
CREATE TABLE buses_model(format VARCHAR, format_version BIGINT, decision VARCHAR, decision_type VARCHAR, labels VARCHAR, "method" VARCHAR, "options" VARCHAR, row_count BIGINT, node_count BIGINT, rule_count BIGINT, accuracy DOUBLE, sql_dialect VARCHAR, parts VARCHAR, source_columns VARCHAR, kind VARCHAR, "label" VARCHAR, rate DOUBLE, held_out_rows BIGINT, has_signal BOOLEAN, auc DOUBLE, log_loss DOUBLE, held_out_accuracy DOUBLE, lift DOUBLE, r2 DOUBLE, mae DOUBLE, ks DOUBLE, gini DOUBLE, guess_mae DOUBLE, calibration VARCHAR, evidence VARCHAR, interval_low DOUBLE, interval_high DOUBLE, certain_from DOUBLE, scale_score DOUBLE, scale_odds DOUBLE, scale_doubling DOUBLE, folds BIGINT, unit_weight DOUBLE, weighting_effect DOUBLE, design_effect DOUBLE, reading VARCHAR, checksum VARCHAR);
INSERT INTO buses_model VALUES
  ('roughsql', 4, 'state', 'integer', '["0", "1", "2"]', 'auto', '{"full": false, "key": null, "model": "rules", "monotone": ["*=up"], "relation": "dominance"}', 17, NULL, 6, NULL, 'duckdb', 'columns,drivers,segments,profile,conditions,categories,labels,counts,rules,model', '["symptom1", "symptom2"]', 'rules', '0', '0.23529411764705882', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '1.0', '1.0', '1.0', '{"forms": {"state": {"stored_as": "integer"}, "symptom1": {"stored_as": "number"}, "symptom2": {"stored_as": "number"}}, "missing": ["?"]}', '2f6f26a8c1f1510719928a18bd5398a21cfb1fa4e69bf904a7a8fff9265d93cf');
CREATE TABLE buses_profile(group_id BIGINT, column_name VARCHAR, condition VARCHAR, row_count BIGINT);
INSERT INTO buses_profile VALUES
  (1, 'symptom1', 'symptom1 <= 9.875', 2),
  (2, 'symptom1', '9.875 < symptom1 <= 10.25', 1),
  (3, 'symptom1', '10.25 < symptom1 <= 14.25', 2),
  (4, 'symptom1', '14.25 < symptom1 <= 19.5', 2),
  (5, 'symptom1', '19.5 < symptom1 <= 21.75', 1),
  (6, 'symptom1', '21.75 < symptom1 <= 25.5', 2),
  (7, 'symptom1', '25.5 < symptom1 <= 29.15', 2),
  (8, 'symptom1', '29.15 < symptom1 <= 31.75', 2),
  (9, 'symptom1', '31.75 < symptom1 <= 33.75', 1),
  (10, 'symptom1', 'symptom1 > 33.75', 2),
  (11, 'symptom1', 'symptom1 is missing', 0),
  (12, 'symptom2', 'symptom2 <= 3.5', 1),
  (13, 'symptom2', '3.5 < symptom2 <= 9.25', 2),
  (14, 'symptom2', '9.25 < symptom2 <= 11', 1),
  (15, 'symptom2', '11 < symptom2 <= 15', 2),
  (16, 'symptom2', '15 < symptom2 <= 17.25', 1),
  (17, 'symptom2', '17.25 < symptom2 <= 17.5', 2),
  (18, 'symptom2', '17.5 < symptom2 <= 19.5', 2),
  (19, 'symptom2', '19.5 < symptom2 <= 22.5', 1),
  (20, 'symptom2', '22.5 < symptom2 <= 27.75', 2),
  (21, 'symptom2', '27.75 < symptom2 <= 32.5', 1),
  (22, 'symptom2', 'symptom2 > 32.5', 2),
  (23, 'symptom2', 'symptom2 is missing', 0);
CREATE TABLE buses_rules(rule_id BIGINT, conditions VARCHAR, conditions_sql VARCHAR, "label" VARCHAR, direction VARCHAR, support BIGINT, confidence DOUBLE, length BIGINT, region VARCHAR);
INSERT INTO buses_rules VALUES
  (1, 'symptom1 >= 18', 'NULLIF("symptom1", CAST(''NaN'' AS DOUBLE)) > 17.999999999999996e0', '1', 'at least', 11, '1.0', 1, 'positive'),
  (2, 'symptom2 >= 17', 'NULLIF("symptom2", CAST(''NaN'' AS DOUBLE)) > 16.999999999999996e0', '1', 'at least', 11, '1.0', 1, 'positive'),
  (3, 'symptom1 <= 21', '"symptom1" <= 21', '1', 'at most', 8, '1.0', 1, 'positive'),
  (4, 'symptom1 >= 31', 'NULLIF("symptom1", CAST(''NaN'' AS DOUBLE)) > 30.999999999999996e0', '2', 'at least', 4, '1.0', 1, 'positive'),
  (5, 'symptom2 <= 9', '"symptom2" <= 9', '0', 'at most', 3, '1.0', 1, 'positive'),
  (6, 'symptom1 <= 5', '"symptom1" <= 5', '0', 'at most', 1, '1.0', 1, 'positive');
CREATE TABLE buses_segments(segment_id BIGINT, conditions VARCHAR, conditions_sql VARCHAR, length BIGINT, row_count BIGINT, rate DOUBLE, lift DOUBLE, caught DOUBLE, held_out_rate DOUBLE);
CREATE TABLE expected_buses(symptom1 DOUBLE, symptom2 DOUBLE, state BIGINT, prediction BIGINT, rule_id BIGINT, confidence DOUBLE, status VARCHAR, at_least BIGINT, at_most BIGINT);
INSERT INTO expected_buses VALUES
  ('40.0', '17.8', 2, 2, 4, '0.9264705882352942', 'vote', 2, 2),
  ('35.0', '30.0', 2, 2, 4, '0.9264705882352942', 'vote', 2, 2),
  ('32.5', '39.0', 2, 2, 4, '0.9264705882352942', 'vote', 2, 2),
  ('31.0', '35.0', 2, 2, 4, '0.9264705882352942', 'vote', 2, 2),
  ('27.5', '17.5', 2, 2, 1, '0.5294117647058824', 'vote', 1, 2),
  ('24.0', '17.5', 2, 2, 1, '0.5294117647058824', 'vote', 1, 2),
  ('22.5', '20.0', 2, 2, 1, '0.5294117647058824', 'vote', 1, 2),
  ('30.8', '19.0', 1, 2, 1, '0.5294117647058824', 'vote', 1, 2),
  ('27.0', '25.0', 1, 2, 1, '0.5294117647058824', 'vote', 1, 2),
  ('21.0', '9.5', 1, 1, 1, '0.907563025210084', 'vote', 1, 1),
  ('18.0', '12.5', 1, 1, 1, '0.907563025210084', 'vote', 1, 1),
  ('10.5', '25.5', 1, 1, 2, '0.907563025210084', 'vote', 1, 1),
  ('9.75', '17.0', 1, 1, 2, '0.907563025210084', 'vote', 1, 1),
  ('17.5', '5.0', 0, 0, 5, '0.8470588235294118', 'vote', 0, 0),
  ('11.0', '2.0', 0, 0, 5, '0.8470588235294118', 'vote', 0, 0),
  ('10.0', '9.0', 0, 0, 5, '0.8470588235294118', 'vote', 0, 0),
  ('5.0', '13.0', 0, 0, 6, '0.8470588235294118', 'vote', 0, 0);
CREATE TABLE expected_flu(temperature VARCHAR, headache VARCHAR, nausea VARCHAR, flu VARCHAR, prediction VARCHAR, rule_id BIGINT, confidence DOUBLE, status VARCHAR);
INSERT INTO expected_flu VALUES
  ('high', 'yes', 'no', 'yes', 'no', 2, '0.6326530612244898', 'vote'),
  ('very_high', 'no', 'no', 'yes', 'yes', 5, '0.7619047619047619', 'vote'),
  ('very_high', 'yes', 'no', 'no', 'no', 2, '0.8857142857142858', 'vote'),
  ('normal', 'no', 'no', 'no', 'no', 3, '0.8095238095238094', 'vote'),
  ('high', 'no', 'yes', 'maybe', 'maybe', 1, '0.7619047619047619', 'vote'),
  ('normal', 'yes', 'yes', 'maybe', 'maybe', 1, '0.7619047619047619', 'vote'),
  ('high', 'yes', 'no', 'no', 'no', 2, '0.6326530612244898', 'vote');
CREATE TABLE flu_categories(condition_id BIGINT, "value" VARCHAR);
INSERT INTO flu_categories VALUES
  (1, 'no'),
  (2, 'yes'),
  (3, 'no'),
  (4, 'yes'),
  (5, 'very_high'),
  (6, 'high'),
  (7, 'normal'),
  (8, 'no'),
  (9, 'yes'),
  (10, 'no'),
  (10, 'yes'),
  (12, 'no'),
  (12, 'yes'),
  (13, 'no'),
  (13, 'yes'),
  (15, 'high'),
  (15, 'normal'),
  (15, 'very_high'),
  (16, 'high'),
  (16, 'normal'),
  (16, 'very_high'),
  (18, 'yes'),
  (19, 'no'),
  (20, 'yes'),
  (21, 'normal'),
  (22, 'no'),
  (23, 'no'),
  (24, 'high'),
  (25, 'very_high'),
  (26, 'no'),
  (27, 'no'),
  (27, 'yes'),
  (28, 'no'),
  (28, 'yes'),
  (29, 'high'),
  (29, 'normal'),
  (29, 'very_high');
CREATE TABLE flu_columns("level" BIGINT, column_name VARCHAR, kind VARCHAR, value_type VARCHAR, is_needed BOOLEAN, dependency DOUBLE, accuracy DOUBLE, granules BIGINT, unseen_sql VARCHAR, unseen_points VARCHAR, design_effect DOUBLE, folds_entered BIGINT);
INSERT INTO flu_columns VALUES
  (1, 'nausea', 'nominal', 'text', True, NULL, NULL, NULL, '((NOT "nausea" IN (''no'', ''yes'')) OR ("nausea" IS NULL))', NULL, '1.0', NULL),
  (2, 'headache', 'nominal', 'text', True, NULL, NULL, NULL, '((NOT "headache" IN (''no'', ''yes'')) OR ("headache" IS NULL))', NULL, '1.0', NULL),
  (3, 'temperature', 'nominal', 'text', True, NULL, NULL, NULL, '((NOT "temperature" IN (''high'', ''normal'', ''very_high'')) OR ("temperature" IS NULL))', NULL, '1.0', NULL);
CREATE TABLE flu_conditions(condition_id BIGINT, part VARCHAR, part_id BIGINT, column_name VARCHAR, test VARCHAR, "value" VARCHAR, low DOUBLE, high DOUBLE, takes_missing BOOLEAN, condition VARCHAR, wording VARCHAR, unseen_share DOUBLE);
INSERT INTO flu_conditions VALUES
  (1, 'drivers', 1, 'nausea', 'values', 'no', NULL, NULL, False, 'nausea = no', NULL, NULL),
  (2, 'drivers', 2, 'nausea', 'values', 'yes', NULL, NULL, False, 'nausea = yes', NULL, NULL),
  (3, 'drivers', 3, 'headache', 'values', 'no', NULL, NULL, False, 'headache = no', NULL, NULL),
  (4, 'drivers', 4, 'headache', 'values', 'yes', NULL, NULL, False, 'headache = yes', NULL, NULL),
  (5, 'drivers', 5, 'temperature', 'values', 'very_high', NULL, NULL, False, 'temperature = very_high', NULL, NULL),
  (6, 'drivers', 6, 'temperature', 'values', 'high', NULL, NULL, False, 'temperature = high', NULL, NULL),
  (7, 'drivers', 7, 'temperature', 'values', 'normal', NULL, NULL, False, 'temperature = normal', NULL, NULL),
  (8, 'profile', 1, 'nausea', 'values', 'no', NULL, NULL, False, 'nausea = no', NULL, NULL),
  (9, 'profile', 2, 'nausea', 'values', 'yes', NULL, NULL, False, 'nausea = yes', NULL, NULL),
  (10, 'profile', 3, 'nausea', 'other_values', NULL, NULL, NULL, False, 'nausea not in (no, yes)', NULL, NULL),
  (11, 'profile', 4, 'nausea', 'missing', NULL, NULL, NULL, True, 'nausea is missing', NULL, NULL),
  (12, 'profile', 5, 'headache', 'values', NULL, NULL, NULL, False, 'headache in (no, yes)', NULL, NULL),
  (13, 'profile', 6, 'headache', 'other_values', NULL, NULL, NULL, False, 'headache not in (no, yes)', NULL, NULL),
  (14, 'profile', 7, 'headache', 'missing', NULL, NULL, NULL, True, 'headache is missing', NULL, NULL),
  (15, 'profile', 8, 'temperature', 'values', NULL, NULL, NULL, False, 'temperature in (high, normal, very_high)', NULL, NULL),
  (16, 'profile', 9, 'temperature', 'other_values', NULL, NULL, NULL, False, 'temperature not in (high, normal, very_high)', NULL, NULL),
  (17, 'profile', 10, 'temperature', 'missing', NULL, NULL, NULL, True, 'temperature is missing', NULL, NULL),
  (18, 'rules', 1, 'nausea', 'values', 'yes', NULL, NULL, False, 'nausea = yes', NULL, NULL),
  (19, 'rules', 2, 'nausea', 'values', 'no', NULL, NULL, False, 'nausea = no', NULL, NULL),
  (20, 'rules', 2, 'headache', 'values', 'yes', NULL, NULL, False, 'headache = yes', NULL, NULL),
  (21, 'rules', 3, 'temperature', 'values', 'normal', NULL, NULL, False, 'temperature = normal', NULL, NULL),
  (22, 'rules', 3, 'headache', 'values', 'no', NULL, NULL, False, 'headache = no', NULL, NULL),
  (23, 'rules', 4, 'nausea', 'values', 'no', NULL, NULL, False, 'nausea = no', NULL, NULL),
  (24, 'rules', 4, 'temperature', 'values', 'high', NULL, NULL, False, 'temperature = high', NULL, NULL),
  (25, 'rules', 5, 'temperature', 'values', 'very_high', NULL, NULL, False, 'temperature = very_high', NULL, NULL),
  (26, 'rules', 5, 'headache', 'values', 'no', NULL, NULL, False, 'headache = no', NULL, NULL),
  (27, 'columns', 1, 'nausea', 'other_values', NULL, NULL, NULL, True, '(nausea not in (no, yes) or missing)', NULL, NULL),
  (28, 'columns', 2, 'headache', 'other_values', NULL, NULL, NULL, True, '(headache not in (no, yes) or missing)', NULL, NULL),
  (29, 'columns', 3, 'temperature', 'other_values', NULL, NULL, NULL, True, '(temperature not in (high, normal, very_high) or missing)', NULL, NULL);
CREATE TABLE flu_counts(rule_id BIGINT, "label" VARCHAR, row_count BIGINT);
INSERT INTO flu_counts VALUES
  (1, 'maybe', 2),
  (2, 'no', 2),
  (2, 'yes', 1),
  (3, 'no', 1),
  (4, 'no', 1),
  (4, 'yes', 1),
  (5, 'yes', 1);
CREATE TABLE flu_drivers(group_id BIGINT, column_name VARCHAR, importance DOUBLE, stand_ins VARCHAR, condition VARCHAR, condition_sql VARCHAR, row_count BIGINT, rate DOUBLE, commonest_label VARCHAR, commonest_share DOUBLE);
INSERT INTO flu_drivers VALUES
  (1, 'nausea', '0.5', '[]', 'nausea = no', '"nausea" = ''no''', 5, '0.4', 'no', '0.6'),
  (2, 'nausea', '0.5', '[]', 'nausea = yes', '"nausea" = ''yes''', 2, '0.0', 'maybe', '1.0'),
  (3, 'headache', '0.2857142857142857', '[]', 'headache = no', '"headache" = ''no''', 3, '0.3333333333333333', 'maybe', '0.3333333333333333'),
  (4, 'headache', '0.2857142857142857', '[]', 'headache = yes', '"headache" = ''yes''', 4, '0.25', 'no', '0.5'),
  (5, 'temperature', '0.21428571428571427', '[]', 'temperature = very_high', '"temperature" = ''very_high''', 2, '0.5', 'no', '0.5'),
  (6, 'temperature', '0.21428571428571427', '[]', 'temperature = high', '"temperature" = ''high''', 3, '0.3333333333333333', 'maybe', '0.3333333333333333'),
  (7, 'temperature', '0.21428571428571427', '[]', 'temperature = normal', '"temperature" = ''normal''', 2, '0.0', 'maybe', '0.5');
CREATE TABLE flu_labels("label" VARCHAR, row_count BIGINT, place BIGINT);
INSERT INTO flu_labels VALUES
  ('maybe', 2, NULL),
  ('no', 3, NULL),
  ('yes', 2, NULL);
CREATE TABLE flu_model(format VARCHAR, format_version BIGINT, decision VARCHAR, decision_type VARCHAR, labels VARCHAR, "method" VARCHAR, "options" VARCHAR, row_count BIGINT, node_count BIGINT, rule_count BIGINT, accuracy DOUBLE, sql_dialect VARCHAR, parts VARCHAR, source_columns VARCHAR, kind VARCHAR, "label" VARCHAR, rate DOUBLE, held_out_rows BIGINT, has_signal BOOLEAN, auc DOUBLE, log_loss DOUBLE, held_out_accuracy DOUBLE, lift DOUBLE, r2 DOUBLE, mae DOUBLE, ks DOUBLE, gini DOUBLE, guess_mae DOUBLE, calibration VARCHAR, evidence VARCHAR, interval_low DOUBLE, interval_high DOUBLE, certain_from DOUBLE, scale_score DOUBLE, scale_odds DOUBLE, scale_doubling DOUBLE, folds BIGINT, unit_weight DOUBLE, weighting_effect DOUBLE, design_effect DOUBLE, reading VARCHAR, checksum VARCHAR);
INSERT INTO flu_model VALUES
  ('roughsql', 4, 'flu', 'text', '["maybe", "no", "yes"]', 'auto', '{"full": false, "key": null, "model": "rules", "possible": true}', 7, NULL, 5, NULL, 'duckdb', 'columns,drivers,segments,profile,conditions,categories,labels,counts,rules,model', '["headache", "nausea", "temperature"]', 'rules', 'yes', '0.2857142857142857', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '1.0', '1.0', '1.0', '{"forms": {"flu": {"stored_as": "text"}, "headache": {"stored_as": "text", "truths": ["no", "yes"]}, "nausea": {"stored_as": "text", "truths": ["no", "yes"]}, "temperature": {"stored_as": "text"}}, "missing": ["?"]}', 'a6f9830ea601c612824c90a5074a9f9fc842a366e34a4201f2bf98fa801d7fdd');
CREATE TABLE flu_profile(group_id BIGINT, column_name VARCHAR, condition VARCHAR, row_count BIGINT);
INSERT INTO flu_profile VALUES
  (1, 'nausea', 'nausea = no', 5),
  (2, 'nausea', 'nausea = yes', 2),
  (3, 'nausea', 'nausea not in (no, yes)', 0),
  (4, 'nausea', 'nausea is missing', 0),
  (5, 'headache', 'headache in (no, yes)', 7),
  (6, 'headache', 'headache not in (no, yes)', 0),
  (7, 'headache', 'headache is missing', 0),
  (8, 'temperature', 'temperature in (high, normal, very_high)', 7),
  (9, 'temperature', 'temperature not in (high, normal, very_high)', 0),
  (10, 'temperature', 'temperature is missing', 0);
CREATE TABLE flu_rules(rule_id BIGINT, conditions VARCHAR, conditions_sql VARCHAR, "label" VARCHAR, direction VARCHAR, support BIGINT, confidence DOUBLE, length BIGINT, region VARCHAR);
INSERT INTO flu_rules VALUES
  (1, 'nausea = yes', '"nausea" = ''yes''', 'maybe', NULL, 2, '1.0', 1, 'positive'),
  (2, 'nausea = no and headache = yes', '"nausea" = ''no'' AND "headache" = ''yes''', 'no', NULL, 3, '0.6666666666666666', 2, 'boundary'),
  (3, 'temperature = normal and headache = no', '"temperature" = ''normal'' AND "headache" = ''no''', 'no', NULL, 1, '1.0', 2, 'positive'),
  (4, 'nausea = no and temperature = high', '"nausea" = ''no'' AND "temperature" = ''high''', 'yes', NULL, 2, '0.5', 2, 'boundary'),
  (5, 'temperature = very_high and headache = no', '"temperature" = ''very_high'' AND "headache" = ''no''', 'yes', NULL, 1, '1.0', 2, 'positive');
CREATE TABLE flu_segments(segment_id BIGINT, conditions VARCHAR, conditions_sql VARCHAR, length BIGINT, row_count BIGINT, rate DOUBLE, lift DOUBLE, caught DOUBLE, held_out_rate DOUBLE);
