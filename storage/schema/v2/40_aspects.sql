ALTER TABLE regime_history ADD COLUMN aspect VARCHAR;
ALTER TABLE regime_history ADD COLUMN aspect_before DOUBLE;
ALTER TABLE regime_history ADD COLUMN aspect_after DOUBLE;
ALTER TABLE regime_history ADD COLUMN regressor VARCHAR;
COMMENT ON COLUMN regime_history.aspect IS 'What moved most at the start: level, trend, noise, pattern, correlation, slope or persistence';
COMMENT ON COLUMN regime_history.aspect_before IS 'The figure for that aspect just before the start';
COMMENT ON COLUMN regime_history.aspect_after IS 'The same figure just after the start';
COMMENT ON COLUMN regime_history.regressor IS 'Of several regressors, the one whose slope moved most';

ALTER TABLE changepoints ADD COLUMN aspect VARCHAR;
ALTER TABLE changepoints ADD COLUMN aspect_before DOUBLE;
ALTER TABLE changepoints ADD COLUMN aspect_after DOUBLE;
ALTER TABLE changepoints ADD COLUMN regressor VARCHAR;
ALTER TABLE changepoints ADD COLUMN period VARCHAR;
COMMENT ON COLUMN changepoints.aspect IS 'What moved most: level, trend, noise, pattern, correlation, slope or persistence';
COMMENT ON COLUMN changepoints.aspect_before IS 'The figure for that aspect just before the change';
COMMENT ON COLUMN changepoints.aspect_after IS 'The same figure just after the change';
COMMENT ON COLUMN changepoints.regressor IS 'Of several regressors, the one whose slope moved most';
COMMENT ON COLUMN changepoints.period IS 'What one observation covers: day, week, month, quarter or year';

-- One row for each regime, as now believed.
CREATE OR REPLACE VIEW regimes AS
SELECT
    watch, -- The watch
    model, -- The model, which says what estimate measures
    start_date, -- The regime's first observation
    end_date, -- Its last observation
    is_current, -- Whether it is the watch's latest regime
    observations, -- How many observations it holds
    estimate, -- Mean count, rate, correlation, slope, mean level or rho, by model
    estimate_low, -- The low end of the estimate's 90% interval
    estimate_high, -- The high end of that interval
    start_earliest, -- The early end of the start date's 90% interval. Null for the first regime
    start_latest, -- The late end of that interval
    start_probability, -- The probability of a change in that interval
    start_certainty, -- The probability that the change is real, whatever its date
    level_before, -- The estimate's quantity just before the start, allowing for drift
    level_after, -- The same quantity just after the start
    from_run_id AS run_id, -- The run that came to this belief
    aspect, -- What moved most at the start: level, trend, noise, pattern, correlation, slope or persistence
    aspect_before, -- The figure for that aspect just before the start
    aspect_after, -- The same figure just after the start
    regressor -- Of several regressors, the one whose slope moved most
FROM regime_history
WHERE until_run_id IS NULL
ORDER BY watch, start_date;

CREATE OR REPLACE MACRO regimes_as_of(night) AS TABLE
SELECT
    regime_history.* EXCLUDE (
        parameters, from_run_id, until_run_id, aspect, aspect_before, aspect_after, regressor
    ),
    from_run_id AS run_id, aspect, aspect_before, aspect_after, regressor
FROM regime_history, (SELECT max(run_id) AS last_run FROM runs WHERE as_of <= CAST(night AS DATE))
WHERE from_run_id <= last_run AND (until_run_id IS NULL OR until_run_id > last_run)
ORDER BY watch, start_date;

COMMENT ON MACRO TABLE regimes_as_of IS 'One row for each regime, as believed after that night.';

COMMENT ON COLUMN changepoints.direction IS 'up or down: which way the aspect moved, or for a pattern the level';
