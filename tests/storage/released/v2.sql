CREATE TABLE baselines(watch VARCHAR NOT NULL, fingerprint VARCHAR NOT NULL, last_date DATE NOT NULL, observations INTEGER NOT NULL);
CREATE TABLE calendar_events(origin VARCHAR NOT NULL, "key" VARCHAR NOT NULL, date DATE NOT NULL, end_date DATE, "name" VARCHAR NOT NULL);
CREATE TABLE changepoints(changepoint_id VARCHAR NOT NULL, watch VARCHAR NOT NULL, date DATE NOT NULL, earliest DATE NOT NULL, latest DATE NOT NULL, probability DOUBLE NOT NULL, "before" DOUBLE, "after" DOUBLE, status VARCHAR NOT NULL, first_seen DATE NOT NULL, direction VARCHAR NOT NULL, level_before DOUBLE, level_after DOUBLE, model VARCHAR NOT NULL, site VARCHAR NOT NULL, confirmed_on DATE, retracted_on DATE, event_id VARCHAR, announced_on DATE, followed_up_on DATE, acknowledged_at TIMESTAMP, note VARCHAR, prior_date DATE NOT NULL, covered_through DATE, missing_since DATE, aspect VARCHAR, aspect_before DOUBLE, aspect_after DOUBLE, regressor VARCHAR, period VARCHAR, kind VARCHAR DEFAULT('change'), incident_id VARCHAR, start_date DATE, end_date DATE, eased_on DATE, recovered_on DATE, return_date DATE, return_level DOUBLE, size_error DOUBLE, cycle_factor DOUBLE, last_year DOUBLE, holiday VARCHAR, lost DOUBLE, lost_low DOUBLE, lost_high DOUBLE);
CREATE TABLE changepoint_history(changepoint_id VARCHAR NOT NULL, as_of DATE NOT NULL, date DATE NOT NULL, earliest DATE NOT NULL, latest DATE NOT NULL, probability DOUBLE NOT NULL, status VARCHAR NOT NULL);
CREATE TABLE change_causes(event_id VARCHAR NOT NULL, place INTEGER NOT NULL, segment VARCHAR NOT NULL, "share" DOUBLE NOT NULL, "before" DOUBLE NOT NULL, "after" DOUBLE NOT NULL, probability DOUBLE NOT NULL, effect VARCHAR NOT NULL);
CREATE TABLE change_probability(watch VARCHAR NOT NULL, date DATE NOT NULL, probability DOUBLE, fitted FLOAT, "value" DOUBLE, against DOUBLE);
CREATE TABLE deliveries(message_id VARCHAR NOT NULL, destination VARCHAR NOT NULL, status VARCHAR NOT NULL, attempts INTEGER NOT NULL, "error" VARCHAR, sent_at TIMESTAMP);
CREATE TABLE exports(export_id INTEGER NOT NULL, "source" VARCHAR NOT NULL, path VARCHAR NOT NULL, digest VARCHAR NOT NULL, size BIGINT NOT NULL, status VARCHAR NOT NULL, definition VARCHAR NOT NULL, "options" VARCHAR NOT NULL, first_date DATE NOT NULL, last_date DATE NOT NULL, starts_whole BOOLEAN NOT NULL, ends_whole BOOLEAN NOT NULL, is_cut BOOLEAN NOT NULL, holds_counts BOOLEAN NOT NULL, reach DATE NOT NULL, tiebreak DOUBLE NOT NULL, run_id INTEGER, is_complete BOOLEAN DEFAULT(false));
CREATE TABLE export_series(export_id INTEGER NOT NULL, series VARCHAR NOT NULL);
CREATE TABLE export_values(export_id INTEGER NOT NULL, series VARCHAR NOT NULL, date DATE NOT NULL, "value" DOUBLE);
CREATE TABLE fetched_days("source" VARCHAR NOT NULL, definition VARCHAR NOT NULL, date DATE NOT NULL, total DOUBLE, tries_left INTEGER NOT NULL, is_complete BOOLEAN NOT NULL);
CREATE TABLE forgotten_files("source" VARCHAR NOT NULL, path VARCHAR NOT NULL, digest VARCHAR NOT NULL);
CREATE TABLE incident_days(incident_id VARCHAR NOT NULL, date DATE NOT NULL, expected FLOAT NOT NULL);
CREATE TABLE launches(date DATE, what VARCHAR);
CREATE TABLE messages(message_id VARCHAR NOT NULL, "position" INTEGER NOT NULL, raised_on DATE NOT NULL, title VARCHAR NOT NULL, body VARCHAR NOT NULL, chart VARCHAR);
CREATE TABLE message_alerts(message_id VARCHAR NOT NULL, watch VARCHAR NOT NULL, kind VARCHAR NOT NULL, changepoint_id VARCHAR);
CREATE TABLE observations(series VARCHAR NOT NULL, date DATE NOT NULL, "value" DOUBLE NOT NULL, run_id INTEGER);
CREATE TABLE outcomes(run_id INTEGER NOT NULL, watch VARCHAR NOT NULL, status VARCHAR NOT NULL, message VARCHAR, series VARCHAR NOT NULL, against VARCHAR, settings VARCHAR NOT NULL, model VARCHAR, basis VARCHAR, "method" VARCHAR, first_date DATE, last_date DATE, observations INTEGER, data_hash VARCHAR, converged BOOLEAN, diagnostics VARCHAR, notes VARCHAR, site VARCHAR, segment VARCHAR, metric VARCHAR);
CREATE TABLE problems(run_id INTEGER NOT NULL, subject VARCHAR NOT NULL, message VARCHAR NOT NULL);
CREATE TABLE regime_history(watch VARCHAR NOT NULL, model VARCHAR NOT NULL, start_date DATE NOT NULL, end_date DATE NOT NULL, is_current BOOLEAN NOT NULL, observations INTEGER NOT NULL, estimate DOUBLE, estimate_low DOUBLE, estimate_high DOUBLE, start_earliest DATE, start_latest DATE, start_probability DOUBLE, start_certainty DOUBLE, level_before DOUBLE, level_after DOUBLE, parameters MAP(VARCHAR, DOUBLE), from_run_id INTEGER NOT NULL, until_run_id INTEGER, aspect VARCHAR, aspect_before DOUBLE, aspect_after DOUBLE, regressor VARCHAR);
CREATE TABLE revisions(series VARCHAR NOT NULL, date DATE NOT NULL, "value" DOUBLE NOT NULL, run_id INTEGER, replaced_by INTEGER, replaced_at TIMESTAMP NOT NULL);
CREATE TABLE runs(run_id INTEGER NOT NULL, as_of DATE NOT NULL, started_at TIMESTAMP NOT NULL, finished_at TIMESTAMP, status VARCHAR NOT NULL, device VARCHAR, "version" VARCHAR NOT NULL, simulated BOOLEAN NOT NULL);
CREATE TABLE schema_version("version" INTEGER NOT NULL, applied_at TIMESTAMP NOT NULL);
CREATE TABLE series(series VARCHAR NOT NULL, "source" VARCHAR NOT NULL);
CREATE TABLE shelved_observations("source" VARCHAR NOT NULL, definition VARCHAR NOT NULL, series VARCHAR NOT NULL, date DATE NOT NULL, "value" DOUBLE NOT NULL);
CREATE TABLE sources("source" VARCHAR NOT NULL, definition VARCHAR NOT NULL, kind VARCHAR NOT NULL, period VARCHAR NOT NULL, file_columns VARCHAR NOT NULL);
CREATE TABLE source_outcomes(run_id INTEGER NOT NULL, "source" VARCHAR NOT NULL, last_date DATE, stale BOOLEAN NOT NULL, changed BIGINT NOT NULL, notes VARCHAR);
CREATE TABLE troubles("source" VARCHAR NOT NULL, trouble VARCHAR NOT NULL);
CREATE MACRO regimes_as_of (night) AS TABLE (SELECT regime_history.* EXCLUDE (parameters, aspect_after, from_run_id, until_run_id, regressor, aspect, aspect_before), from_run_id AS run_id, aspect, aspect_before, aspect_after, regressor FROM regime_history , (SELECT max(run_id) AS last_run FROM runs WHERE (as_of <= CAST(night AS DATE))) WHERE ((from_run_id <= last_run) AND ((until_run_id IS NULL) OR (until_run_id > last_run))) ORDER BY watch, start_date);
CREATE VIEW alerts AS SELECT raised_on, watch, kind, changepoint_id, destination, status, sent_at, attempts, "error", message_id FROM message_alerts INNER JOIN messages USING (message_id) INNER JOIN deliveries USING (message_id) ORDER BY "position", watch, destination;
CREATE VIEW coinciding_events AS SELECT changepoint_id, watch, c.date AS change_date, e."name", e.date, e.end_date, e.origin FROM changepoints AS c INNER JOIN calendar_events AS e ON (((e.date <= c.latest) AND (COALESCE(e.end_date, (e.date + 45)) >= (c.earliest - 1)))) ORDER BY c.date, watch, e.date;
CREATE VIEW incident_history AS SELECT incident_id, as_of, turn, date, "level", changepoint_id FROM ((SELECT incident_id, changepoint_id, COALESCE(confirmed_on, first_seen) AS as_of, 1 AS place, CASE  WHEN ((incident_id = changepoint_id)) THEN ('began') ELSE 'deepened' END AS turn, start_date AS date, level_after AS "level" FROM changepoints) UNION ALL (((SELECT incident_id, changepoint_id, eased_on, 2, 'partly recovered', CASE  WHEN ((end_date IS NULL)) THEN (return_date) ELSE NULL END, CASE  WHEN ((end_date IS NULL)) THEN (return_level) ELSE NULL END FROM changepoints) UNION ALL (SELECT incident_id, changepoint_id, recovered_on, 3, CASE  WHEN ((incident_id = changepoint_id)) THEN ('recovered') ELSE 'partly recovered' END, return_date, return_level FROM changepoints)) UNION ALL (SELECT incident_id, changepoint_id, retracted_on, 4, 'retracted', NULL, NULL FROM changepoints WHERE (status = 'retracted')))) WHERE ((incident_id IS NOT NULL) AND (as_of IS NOT NULL)) ORDER BY as_of, place, incident_id;
CREATE VIEW regimes AS SELECT watch, model, start_date, end_date, is_current, observations, estimate, estimate_low, estimate_high, start_earliest, start_latest, start_probability, start_certainty, level_before, level_after, from_run_id AS run_id, aspect, aspect_before, aspect_after, regressor FROM regime_history WHERE (until_run_id IS NULL) ORDER BY watch, start_date;
CREATE VIEW regime_parameters AS SELECT watch, start_date, unnest(map_keys(parameters)) AS parameter, unnest(map_values(parameters)) AS "value" FROM regime_history WHERE (until_run_id IS NULL) ORDER BY watch, start_date, parameter;
CREATE VIEW tracked_incidents AS SELECT incident_id, watch, kind, direction, CASE  WHEN ((status = 'retracted')) THEN ('retracted') WHEN ((end_date IS NOT NULL)) THEN ('recovered') WHEN ((eased_on IS NOT NULL)) THEN ('partly recovered') ELSE 'open' END AS state, start_date, end_date, level_before, level_after, ((level_after / CASE  WHEN ((level_before > 0)) THEN (level_before) ELSE NULL END) - 1) AS size, (((size + 1) * exp((-1.645 * least(size_error, 10)))) - 1) AS size_low, (((size + 1) * exp((1.645 * least(size_error, 10)))) - 1) AS size_high, lost, lost_low, lost_high, announced_on, event_id FROM changepoints WHERE (incident_id = changepoint_id) ORDER BY start_date, watch;
CREATE VIEW watches AS SELECT latest.watch, (latest.run_id = (SELECT max(run_id) FROM runs)) AS is_active, latest.status, latest.message, latest.series, latest.against, fitted.run_id AS fitted_run_id, fitted.model, fitted.basis, fitted."method", fitted.first_date, fitted.last_date, fitted.observations, fitted.converged, fitted.diagnostics, fitted.notes FROM (SELECT * FROM outcomes WHERE ("row"(watch, run_id) = ANY(SELECT "row"(watch, max(run_id)) FROM outcomes GROUP BY watch))) AS latest LEFT JOIN (SELECT * FROM outcomes WHERE ("row"(watch, run_id) = ANY(SELECT "row"(watch, max(run_id)) FROM outcomes WHERE (status = 'ok') GROUP BY watch))) AS fitted USING (watch) ORDER BY latest.watch;
INSERT INTO baselines VALUES
('blog', '41298d68a027a648', '2024-03-20', '80');
INSERT INTO change_probability VALUES
('blog', '2024-01-01', '0.0', '1012.44995', '984.0', NULL),
('blog', '2024-01-02', '0.0', '1012.44995', '988.0', NULL),
('blog', '2024-01-03', '0.0', '1012.44995', '1043.0', NULL),
('blog', '2024-01-04', '0.0', '1012.44995', '1026.0', NULL),
('blog', '2024-01-05', '0.0', '1012.44995', '998.0', NULL),
('blog', '2024-01-06', '0.0', '1012.44995', '1077.0', NULL),
('blog', '2024-01-07', '0.0', '1012.44995', '1105.0', NULL),
('blog', '2024-01-08', '9.8e-05', '1012.44995', '1034.0', NULL),
('blog', '2024-01-09', '0.000117', '1012.44995', '943.0', NULL),
('blog', '2024-01-10', '5.8e-05', '1012.44995', '982.0', NULL),
('blog', '2024-01-11', '5.3e-05', '1012.44995', '928.0', NULL),
('blog', '2024-01-12', '4.7e-05', '1012.44995', '1010.0', NULL),
('blog', '2024-01-13', '5.1e-05', '1012.44995', '920.0', NULL),
('blog', '2024-01-14', '4.4e-05', '1012.44995', '969.0', NULL),
('blog', '2024-01-15', '5.2e-05', '1012.44995', '971.0', NULL),
('blog', '2024-01-16', '6.7e-05', '1012.44995', '1043.0', NULL),
('blog', '2024-01-17', '6.8e-05', '1012.44995', '978.0', NULL),
('blog', '2024-01-18', '7.6e-05', '1012.44995', '1021.0', NULL),
('blog', '2024-01-19', '8.2e-05', '1012.44995', '1012.0', NULL),
('blog', '2024-01-20', '9.2e-05', '1012.44995', '1046.0', NULL),
('blog', '2024-01-21', '0.00011', '1012.44995', '939.0', NULL),
('blog', '2024-01-22', '0.000139', '1012.45', '1048.0', NULL),
('blog', '2024-01-23', '0.000128', '1012.45', '1033.0', NULL),
('blog', '2024-01-24', '0.000138', '1012.45', '1058.0', NULL),
('blog', '2024-01-25', '0.000144', '1012.45', '1035.0', NULL),
('blog', '2024-01-26', '0.000158', '1012.45', '1004.0', NULL),
('blog', '2024-01-27', '0.000169', '1012.45', '990.0', NULL),
('blog', '2024-01-28', '0.000175', '1012.45', '933.0', NULL),
('blog', '2024-01-29', '0.000242', '1012.45', '1020.0', NULL),
('blog', '2024-01-30', '0.000237', '1012.45', '994.0', NULL),
('blog', '2024-01-31', '0.000257', '1012.45', '993.0', NULL),
('blog', '2024-02-01', '0.000285', '1012.45', '1005.0', NULL),
('blog', '2024-02-02', '0.000308', '1012.45', '1049.0', NULL),
('blog', '2024-02-03', '0.000261', '1012.45', '1067.0', NULL),
('blog', '2024-02-04', '0.000261', '1012.45', '972.0', NULL),
('blog', '2024-02-05', '0.000291', '1012.45', '1038.0', NULL),
('blog', '2024-02-06', '0.000272', '1012.45', '958.0', NULL),
('blog', '2024-02-07', '0.00031', '1012.45', '999.0', NULL),
('blog', '2024-02-08', '0.000335', '1012.45', '1008.0', NULL),
('blog', '2024-02-09', '0.000363', '1012.45', '1080.0', NULL),
('blog', '2024-02-10', '0.000349', '1012.45', '923.0', NULL),
('blog', '2024-02-11', '0.000584', '1012.45', '1095.0', NULL),
('blog', '2024-02-12', '0.00027', '1012.45', '1077.0', NULL),
('blog', '2024-02-13', '0.000222', '1012.45', '1127.0', NULL),
('blog', '2024-02-14', '0.000238', '1012.45', '1013.0', NULL),
('blog', '2024-02-15', '0.000241', '1012.45', '951.0', NULL),
('blog', '2024-02-16', '0.000264', '1012.45', '1011.0', NULL),
('blog', '2024-02-17', '0.000272', '1012.45', '1049.0', NULL),
('blog', '2024-02-18', '0.00024', '1012.45', '1138.0', NULL),
('blog', '2024-02-19', '0.000197', '1012.45', '1121.0', NULL),
('blog', '2024-02-20', '0.000341', '1012.45', '1071.0', NULL),
('blog', '2024-02-21', '0.000919', '1012.45', '886.0', NULL),
('blog', '2024-02-22', '0.000418', '1012.45', '1042.0', NULL),
('blog', '2024-02-23', '0.000424', '1012.45', '1033.0', NULL),
('blog', '2024-02-24', '0.0', '1012.45', '953.0', NULL),
('blog', '2024-02-25', '0.0', '1012.45', '1040.0', NULL),
('blog', '2024-02-26', '0.0', '1012.45', '1022.0', NULL),
('blog', '2024-02-27', '0.0', '1012.45', '984.0', NULL),
('blog', '2024-02-28', '0.0', '1012.45', '913.0', NULL),
('blog', '2024-02-29', '0.0', '1012.45', '997.0', NULL),
('blog', '2024-03-01', '1.0', '411.03168', '411.0', NULL),
('blog', '2024-03-02', '0.0', '411.03168', '386.0', NULL),
('blog', '2024-03-03', '0.0', '411.03168', '396.0', NULL),
('blog', '2024-03-04', '0.0', '411.03168', '383.0', NULL),
('blog', '2024-03-05', '0.0', '411.03168', '406.0', NULL),
('blog', '2024-03-06', '0.0', '411.03168', '422.0', NULL),
('blog', '2024-03-07', '0.0', '411.03168', '446.0', NULL),
('blog', '2024-03-08', '0.000391', '411.03168', '447.0', NULL),
('blog', '2024-03-09', '0.00039', '411.03168', '432.0', NULL),
('blog', '2024-03-10', '0.000581', '411.03168', '351.0', NULL),
('blog', '2024-03-11', '0.000457', '411.03168', '403.0', NULL),
('blog', '2024-03-12', '0.000483', '411.03168', '408.0', NULL),
('blog', '2024-03-13', '0.000514', '411.03168', '436.0', NULL),
('blog', '2024-03-14', '0.000537', '411.03168', '363.0', NULL),
('blog', '2024-03-15', '0.001109', '411.03168', '462.0', NULL),
('blog', '2024-03-16', '0.000652', '411.03168', '375.0', NULL),
('blog', '2024-03-17', '0.000886', '411.03168', '419.0', NULL),
('blog', '2024-03-18', '0.000877', '411.03168', '445.0', NULL),
('blog', '2024-03-19', '0.0', '411.03168', '389.0', NULL),
('blog', '2024-03-20', '0.0', '411.03168', '446.0', NULL);
INSERT INTO changepoint_history VALUES
('0c687950ff3b', '2024-03-21', '2024-03-01', '2024-03-01', '2024-03-01', '1.0', 'confirmed');
INSERT INTO changepoints VALUES
('0c687950ff3b', 'blog', '2024-03-01', '2024-03-01', '2024-03-01', '1.0', '1012.45', '411.3', 'confirmed', '2024-03-21', 'down', '1022.0359739074996', '411.2996865599116', 'counts', 'blog', '2024-03-21', NULL, '0c687950ff3b', '2024-03-21', NULL, NULL, NULL, '2024-02-29', '2024-03-20', NULL, 'level', '1022.0359739074996', '411.2996865599116', NULL, 'day', 'change', '0c687950ff3b', '2024-03-01', NULL, NULL, NULL, NULL, NULL, '0.1317097085550733', '1.00000057544233', NULL, NULL, '11701.81910585815', '10381.855373355967', '13335.935379787032');
INSERT INTO deliveries VALUES
('42ebb0f471d0', 'team', 'failed', '1', 'the environment variable FROZEN_ALERT_URL is not set', NULL);
INSERT INTO export_series VALUES
('1', 'blog'),
('2', 'blog');
INSERT INTO export_values VALUES
('1', 'blog', '2024-01-01', '984.0'),
('1', 'blog', '2024-01-02', '988.0'),
('1', 'blog', '2024-01-03', '1043.0'),
('1', 'blog', '2024-01-04', '1026.0'),
('1', 'blog', '2024-01-05', '998.0'),
('1', 'blog', '2024-01-06', '1077.0'),
('1', 'blog', '2024-01-07', '1105.0'),
('1', 'blog', '2024-01-08', '1034.0'),
('1', 'blog', '2024-01-09', '943.0'),
('1', 'blog', '2024-01-10', '982.0'),
('1', 'blog', '2024-01-11', '928.0'),
('1', 'blog', '2024-01-12', '1010.0'),
('1', 'blog', '2024-01-13', '920.0'),
('1', 'blog', '2024-01-14', '969.0'),
('1', 'blog', '2024-01-15', '971.0'),
('1', 'blog', '2024-01-16', '1043.0'),
('1', 'blog', '2024-01-17', '978.0'),
('1', 'blog', '2024-01-18', '1021.0'),
('1', 'blog', '2024-01-19', '1012.0'),
('1', 'blog', '2024-01-20', '1046.0'),
('1', 'blog', '2024-01-21', '939.0'),
('1', 'blog', '2024-01-22', '1048.0'),
('1', 'blog', '2024-01-23', '1033.0'),
('1', 'blog', '2024-01-24', '1058.0'),
('1', 'blog', '2024-01-25', '1035.0'),
('1', 'blog', '2024-01-26', '1004.0'),
('1', 'blog', '2024-01-27', '990.0'),
('1', 'blog', '2024-01-28', '933.0'),
('1', 'blog', '2024-01-29', '1020.0'),
('1', 'blog', '2024-01-30', '994.0'),
('1', 'blog', '2024-01-31', '993.0'),
('1', 'blog', '2024-02-01', '1005.0'),
('1', 'blog', '2024-02-02', '1049.0'),
('1', 'blog', '2024-02-03', '1067.0'),
('1', 'blog', '2024-02-04', '972.0'),
('1', 'blog', '2024-02-05', '1038.0'),
('1', 'blog', '2024-02-06', '958.0'),
('1', 'blog', '2024-02-07', '999.0'),
('1', 'blog', '2024-02-08', '1008.0'),
('1', 'blog', '2024-02-09', '1080.0'),
('1', 'blog', '2024-02-10', '923.0'),
('1', 'blog', '2024-02-11', '1095.0'),
('1', 'blog', '2024-02-12', '1077.0'),
('1', 'blog', '2024-02-13', '1127.0'),
('1', 'blog', '2024-02-14', '1013.0'),
('1', 'blog', '2024-02-15', '951.0'),
('1', 'blog', '2024-02-16', '1011.0'),
('1', 'blog', '2024-02-17', '1049.0'),
('1', 'blog', '2024-02-18', '1138.0'),
('1', 'blog', '2024-02-19', '1121.0'),
('1', 'blog', '2024-02-20', '1071.0'),
('1', 'blog', '2024-02-21', '886.0'),
('1', 'blog', '2024-02-22', '1041.0'),
('1', 'blog', '2024-02-23', '1033.0'),
('1', 'blog', '2024-02-24', '953.0'),
('2', 'blog', '2024-02-22', '1042.0'),
('2', 'blog', '2024-02-25', '1040.0'),
('2', 'blog', '2024-02-26', '1022.0'),
('2', 'blog', '2024-02-27', '984.0'),
('2', 'blog', '2024-02-28', '913.0'),
('2', 'blog', '2024-02-29', '997.0'),
('2', 'blog', '2024-03-01', '411.0'),
('2', 'blog', '2024-03-02', '386.0'),
('2', 'blog', '2024-03-03', '396.0'),
('2', 'blog', '2024-03-04', '383.0'),
('2', 'blog', '2024-03-05', '406.0'),
('2', 'blog', '2024-03-06', '422.0'),
('2', 'blog', '2024-03-07', '446.0'),
('2', 'blog', '2024-03-08', '447.0'),
('2', 'blog', '2024-03-09', '432.0'),
('2', 'blog', '2024-03-10', '351.0'),
('2', 'blog', '2024-03-11', '403.0'),
('2', 'blog', '2024-03-12', '408.0'),
('2', 'blog', '2024-03-13', '436.0'),
('2', 'blog', '2024-03-14', '363.0'),
('2', 'blog', '2024-03-15', '462.0'),
('2', 'blog', '2024-03-16', '375.0'),
('2', 'blog', '2024-03-17', '419.0'),
('2', 'blog', '2024-03-18', '445.0'),
('2', 'blog', '2024-03-19', '389.0'),
('2', 'blog', '2024-03-20', '446.0');
INSERT INTO exports VALUES
('1', 'blog', 'blog/export.csv', '8b932a7584374b3641a50972ae34431119d96444366fb94857e603bff89c262f', '869', 'merged', 'files: users', '{}', '2024-01-01', '2024-02-24', 'true', 'true', 'false', 'true', '2024-02-24', '953.0', '1', 'false'),
('2', 'blog', 'blog/later.csv', 'e93c79f926c4bd7f71eda007e8d72d83f179aff7023a17220241bfc4d6dcafc5', '466', 'merged', 'files: users', '{}', '2024-02-20', '2024-03-20', 'true', 'true', 'false', 'true', '2024-03-20', '446.0', '2', 'false');
INSERT INTO incident_days VALUES
('0c687950ff3b', '2024-03-01', '990.7072'),
('0c687950ff3b', '2024-03-02', '991.48834'),
('0c687950ff3b', '2024-03-03', '992.2326'),
('0c687950ff3b', '2024-03-04', '992.9417'),
('0c687950ff3b', '2024-03-05', '993.6173'),
('0c687950ff3b', '2024-03-06', '994.26105'),
('0c687950ff3b', '2024-03-07', '994.87573'),
('0c687950ff3b', '2024-03-08', '995.46'),
('0c687950ff3b', '2024-03-09', '996.0167'),
('0c687950ff3b', '2024-03-10', '996.54706'),
('0c687950ff3b', '2024-03-11', '997.05237'),
('0c687950ff3b', '2024-03-12', '997.53375'),
('0c687950ff3b', '2024-03-13', '997.99243'),
('0c687950ff3b', '2024-03-14', '998.4294'),
('0c687950ff3b', '2024-03-15', '998.84576'),
('0c687950ff3b', '2024-03-16', '999.24243'),
('0c687950ff3b', '2024-03-17', '999.6204'),
('0c687950ff3b', '2024-03-18', '999.9805'),
('0c687950ff3b', '2024-03-19', '1000.32367'),
('0c687950ff3b', '2024-03-20', '1000.65063');
INSERT INTO launches VALUES
('2024-03-01', 'paywall');
INSERT INTO message_alerts VALUES
('42ebb0f471d0', 'blog', 'change', '0c687950ff3b');
INSERT INTO messages VALUES
('42ebb0f471d0', '1', '2024-03-21', 'Users on blog fell 60%', 'Users on blog fell 60%, from 1,022 to 411 a day, on 1 Mar 2024. Probability: over 99%.
About 11,700 users lost so far (10,300 to 13,400).
The 90% interval of its size is -68% to -50%.

Regimewatch message 42ebb0f471d0. To mark the change as known: regimewatch ack 0c687950ff3b', 'blog');
INSERT INTO observations VALUES
('blog', '2024-01-01', '984.0', '1'),
('blog', '2024-01-02', '988.0', '1'),
('blog', '2024-01-03', '1043.0', '1'),
('blog', '2024-01-04', '1026.0', '1'),
('blog', '2024-01-05', '998.0', '1'),
('blog', '2024-01-06', '1077.0', '1'),
('blog', '2024-01-07', '1105.0', '1'),
('blog', '2024-01-08', '1034.0', '1'),
('blog', '2024-01-09', '943.0', '1'),
('blog', '2024-01-10', '982.0', '1'),
('blog', '2024-01-11', '928.0', '1'),
('blog', '2024-01-12', '1010.0', '1'),
('blog', '2024-01-13', '920.0', '1'),
('blog', '2024-01-14', '969.0', '1'),
('blog', '2024-01-15', '971.0', '1'),
('blog', '2024-01-16', '1043.0', '1'),
('blog', '2024-01-17', '978.0', '1'),
('blog', '2024-01-18', '1021.0', '1'),
('blog', '2024-01-19', '1012.0', '1'),
('blog', '2024-01-20', '1046.0', '1'),
('blog', '2024-01-21', '939.0', '1'),
('blog', '2024-01-22', '1048.0', '1'),
('blog', '2024-01-23', '1033.0', '1'),
('blog', '2024-01-24', '1058.0', '1'),
('blog', '2024-01-25', '1035.0', '1'),
('blog', '2024-01-26', '1004.0', '1'),
('blog', '2024-01-27', '990.0', '1'),
('blog', '2024-01-28', '933.0', '1'),
('blog', '2024-01-29', '1020.0', '1'),
('blog', '2024-01-30', '994.0', '1'),
('blog', '2024-01-31', '993.0', '1'),
('blog', '2024-02-01', '1005.0', '1'),
('blog', '2024-02-02', '1049.0', '1'),
('blog', '2024-02-03', '1067.0', '1'),
('blog', '2024-02-04', '972.0', '1'),
('blog', '2024-02-05', '1038.0', '1'),
('blog', '2024-02-06', '958.0', '1'),
('blog', '2024-02-07', '999.0', '1'),
('blog', '2024-02-08', '1008.0', '1'),
('blog', '2024-02-09', '1080.0', '1'),
('blog', '2024-02-10', '923.0', '1'),
('blog', '2024-02-11', '1095.0', '1'),
('blog', '2024-02-12', '1077.0', '1'),
('blog', '2024-02-13', '1127.0', '1'),
('blog', '2024-02-14', '1013.0', '1'),
('blog', '2024-02-15', '951.0', '1'),
('blog', '2024-02-16', '1011.0', '1'),
('blog', '2024-02-17', '1049.0', '1'),
('blog', '2024-02-18', '1138.0', '1'),
('blog', '2024-02-19', '1121.0', '1'),
('blog', '2024-02-20', '1071.0', '1'),
('blog', '2024-02-21', '886.0', '1'),
('blog', '2024-02-23', '1033.0', '1'),
('blog', '2024-02-24', '953.0', '1'),
('blog', '2024-02-22', '1042.0', '2'),
('blog', '2024-02-25', '1040.0', '2'),
('blog', '2024-02-26', '1022.0', '2'),
('blog', '2024-02-27', '984.0', '2'),
('blog', '2024-02-28', '913.0', '2'),
('blog', '2024-02-29', '997.0', '2'),
('blog', '2024-03-01', '411.0', '2'),
('blog', '2024-03-02', '386.0', '2'),
('blog', '2024-03-03', '396.0', '2'),
('blog', '2024-03-04', '383.0', '2'),
('blog', '2024-03-05', '406.0', '2'),
('blog', '2024-03-06', '422.0', '2'),
('blog', '2024-03-07', '446.0', '2'),
('blog', '2024-03-08', '447.0', '2'),
('blog', '2024-03-09', '432.0', '2'),
('blog', '2024-03-10', '351.0', '2'),
('blog', '2024-03-11', '403.0', '2'),
('blog', '2024-03-12', '408.0', '2'),
('blog', '2024-03-13', '436.0', '2'),
('blog', '2024-03-14', '363.0', '2'),
('blog', '2024-03-15', '462.0', '2'),
('blog', '2024-03-16', '375.0', '2'),
('blog', '2024-03-17', '419.0', '2'),
('blog', '2024-03-18', '445.0', '2'),
('blog', '2024-03-19', '389.0', '2'),
('blog', '2024-03-20', '446.0', '2');
INSERT INTO outcomes VALUES
('1', 'blog', 'ok', NULL, 'blog', NULL, '{"series":"blog"}', 'counts', NULL, 'exact', '2024-01-01', '2024-02-24', '55', '44fd7ec1704989f6', 'true', '{"log_likelihood": 82.19645516457581, "parameters": 5, "aic": -154.39291032915162, "bic": -144.35624440298926}', NULL, 'blog', NULL, 'Users'),
('2', 'blog', 'ok', NULL, 'blog', NULL, '{"series":"blog"}', 'counts', NULL, 'exact', '2024-01-01', '2024-03-20', '80', '815cfa584a50c709', 'true', '{"log_likelihood": 113.44513011589632, "parameters": 7, "aic": -212.89026023179264, "bic": -196.21607378907547}', NULL, 'blog', NULL, 'Users');
INSERT INTO problems VALUES
('2', 'alerts', 'Alerts to team were not delivered: the environment variable FROZEN_ALERT_URL is not set. The next run tries again.');
INSERT INTO regime_history VALUES
('blog', 'counts', '2024-01-01', '2024-02-24', 'true', '55', '1014.3636363636364', '999.3389159004025', '1029.6142483851859', NULL, NULL, NULL, NULL, NULL, NULL, '{estimate=1014.3636363636364, start_level=1014.3636018654418, end_level=1014.3636770022465, dispersion=2.95312213165806, persistence=0.21721715916806317}', '1', '2', NULL, NULL, NULL, NULL),
('blog', 'counts', '2024-01-01', '2024-02-29', 'false', '60', '1012.45', '999.4242405188063', '1025.6455276368808', NULL, NULL, NULL, NULL, NULL, NULL, '{estimate=1012.45, start_level=1012.4499675516671, end_level=1022.0359739074996, dispersion=2.9104781175117527, persistence=0.12799548650629897}', '2', NULL, NULL, NULL, NULL, NULL),
('blog', 'counts', '2024-03-01', '2024-03-20', 'true', '20', '411.3', '398.8837249693244', '424.10276331281653', '2024-03-01', '2024-03-01', '0.9999999999999822', '1.0', '1022.0359739074996', '411.2996865599116', '{estimate=411.3, start_level=411.2996865599116, end_level=411.0316692672014, dispersion=2.2086311049579503, persistence=0.12799548650629897}', '2', NULL, 'level', '1022.0359739074996', '411.2996865599116', NULL);
INSERT INTO revisions VALUES
('blog', '2024-02-22', '1041.0', '1', '2', '2027-01-04 17:27:13.236486');
INSERT INTO runs VALUES
('1', '2024-02-25', '2027-01-04 17:27:10.460644', '2027-01-04 17:27:12.663913', 'ok', 'cpu', '0.2.0', 'false'),
('2', '2024-03-21', '2027-01-04 17:27:13.236486', '2027-01-04 17:27:13.410516', 'failed', 'cpu', '0.2.0', 'false');
INSERT INTO schema_version VALUES
('1', '2027-01-04 17:27:10.206203'),
('2', '2027-01-04 17:27:10.206203');
INSERT INTO series VALUES
('blog', 'blog');
INSERT INTO source_outcomes VALUES
('1', 'blog', '2024-02-24', 'false', '55', 'Read the column ''Users''.'),
('2', 'blog', '2024-03-20', 'false', '26', NULL);
INSERT INTO sources VALUES
('blog', 'files: users', 'price', 'day', '["Users"]');
