-- One row for each run and watch: how its fit went, and the settings and data behind it.
CREATE TABLE outcomes (
    run_id INTEGER NOT NULL, -- The run, which gives the night and the version
    watch VARCHAR NOT NULL, -- The watch
    status VARCHAR NOT NULL, -- ok, failed, or waiting for its first data
    message VARCHAR, -- Why there is no fit
    series VARCHAR NOT NULL, -- The series that is watched
    against VARCHAR, -- The second series of a pair
    settings VARCHAR NOT NULL, -- The watch's settings, as JSON
    model VARCHAR, -- The model that was fitted
    basis VARCHAR, -- For correlation: changes or levels
    method VARCHAR, -- exact, nuts or variational
    first_date DATE, -- The first observation that was fitted
    last_date DATE, -- The last observation that was fitted
    observations INTEGER, -- How many observations were fitted
    data_hash VARCHAR, -- Equal in two runs if they fitted the same dates and values
    converged BOOLEAN, -- False if a sampler failed, and the exact result stands
    diagnostics VARCHAR, -- Log-likelihood, AIC, BIC and any sampler diagnostics, as JSON
    notes VARCHAR -- Choices that were made for you, one to a line
);

-- One row for each watch there has been: its last outcome, and its last fit.
CREATE VIEW watches AS
SELECT
    latest.watch, -- The watch
    latest.run_id = (SELECT max(run_id) FROM runs) AS is_active, -- False once it is removed from the settings
    latest.status, -- In its last run: ok, failed, or waiting for its first data
    latest.message, -- Why its last run gave no fit
    latest.series, -- The series that is watched
    latest.against, -- The second series of a pair
    fitted.run_id AS fitted_run_id, -- The last run that fitted it
    fitted.model, -- The model of that fit
    fitted.basis, -- For correlation: changes or levels
    fitted.method, -- exact, nuts or variational
    fitted.first_date, -- The first observation of that fit
    fitted.last_date, -- The last observation of that fit
    fitted.observations, -- How many observations it used
    fitted.converged, -- False if a sampler failed, and the exact result stands
    fitted.diagnostics, -- Log-likelihood, AIC, BIC and any sampler diagnostics, as JSON
    fitted.notes -- Choices that were made for you, one to a line
FROM (
    FROM outcomes WHERE (watch, run_id) IN (SELECT (watch, max(run_id)) FROM outcomes GROUP BY watch)
) AS latest
LEFT JOIN (
    FROM outcomes
    WHERE (watch, run_id) IN (
        SELECT (watch, max(run_id)) FROM outcomes WHERE status = 'ok' GROUP BY watch
    )
) AS fitted USING (watch)
ORDER BY latest.watch;

-- Every belief about a regime, with the runs that held it. A regime that has not moved keeps its row.
CREATE TABLE regime_history (
    watch VARCHAR NOT NULL, -- The watch
    model VARCHAR NOT NULL, -- The model, which says what estimate measures
    start_date DATE NOT NULL, -- The regime's first observation
    end_date DATE NOT NULL, -- Its last observation
    is_current BOOLEAN NOT NULL, -- Whether it is the watch's latest regime
    observations INTEGER NOT NULL, -- How many observations it holds
    estimate DOUBLE, -- Mean count, rate, correlation, slope, mean level or rho, by model
    estimate_low DOUBLE, -- The low end of the estimate's 90% interval
    estimate_high DOUBLE, -- The high end of that interval
    start_earliest DATE, -- The early end of the start date's 90% interval. Null for the first regime
    start_latest DATE, -- The late end of that interval
    start_probability DOUBLE, -- The probability of a change in that interval
    start_certainty DOUBLE, -- The probability that the change is real, whatever its date
    level_before DOUBLE, -- The estimate's quantity just before the start, allowing for drift
    level_after DOUBLE, -- The same quantity just after the start
    parameters MAP(VARCHAR, DOUBLE), -- The estimate and the model's own parameters, by name
    from_run_id INTEGER NOT NULL, -- The run that came to this belief
    until_run_id INTEGER -- The run that replaced it. Null while it stands
);

-- One row for each regime, as now believed.
CREATE VIEW regimes AS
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
    from_run_id AS run_id -- The run that came to this belief
FROM regime_history
WHERE until_run_id IS NULL
ORDER BY watch, start_date;

-- One row for each regime, as now believed, and each of its parameters, the estimate included.
CREATE VIEW regime_parameters AS
SELECT
    watch, -- The watch
    start_date, -- The regime's first observation
    unnest(map_keys(parameters)) AS parameter, -- The parameter's name
    unnest(map_values(parameters)) AS value -- Its posterior summary
FROM regime_history
WHERE until_run_id IS NULL
ORDER BY watch, start_date, parameter;

CREATE MACRO regimes_as_of(night) AS TABLE
SELECT regime_history.* EXCLUDE (parameters, from_run_id, until_run_id), from_run_id AS run_id
FROM regime_history, (SELECT max(run_id) AS last_run FROM runs WHERE as_of <= CAST(night AS DATE))
WHERE from_run_id <= last_run AND (until_run_id IS NULL OR until_run_id > last_run)
ORDER BY watch, start_date;

COMMENT ON MACRO TABLE regimes_as_of IS 'One row for each regime, as believed after that night.';

-- One row for each watch and date, from the watch's last fit.
CREATE TABLE change_probability (
    watch VARCHAR NOT NULL, -- The watch
    date DATE NOT NULL, -- The observation's date
    probability DOUBLE, -- That a regime starts on this date, to 6 decimals
    fitted FLOAT, -- The regime's level without weekday factors, the regression line, or r
    value DOUBLE, -- The watched series, as it was fitted
    against DOUBLE -- The second series of a pair, as it was fitted
);
