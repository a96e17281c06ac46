ALTER TABLE changepoints ADD COLUMN kind VARCHAR DEFAULT 'change';
COMMENT ON COLUMN changepoints.kind IS 'change, or in traffic also outage or slide';
ALTER TABLE changepoints ADD COLUMN incident_id VARCHAR;
COMMENT ON COLUMN changepoints.incident_id IS 'In traffic, once confirmed: its own id, or that of the fall which it deepens';
ALTER TABLE changepoints ADD COLUMN start_date DATE;
COMMENT ON COLUMN changepoints.start_date IS 'Its date when it became an incident';
ALTER TABLE changepoints ADD COLUMN end_date DATE;
COMMENT ON COLUMN changepoints.end_date IS 'Its last day, once it has recovered';
ALTER TABLE changepoints ADD COLUMN eased_on DATE;
COMMENT ON COLUMN changepoints.eased_on IS 'The night that saw it partly recovered';
ALTER TABLE changepoints ADD COLUMN recovered_on DATE;
COMMENT ON COLUMN changepoints.recovered_on IS 'The night that saw it recovered';
ALTER TABLE changepoints ADD COLUMN return_date DATE;
COMMENT ON COLUMN changepoints.return_date IS 'The first day of its whole or partial recovery';
ALTER TABLE changepoints ADD COLUMN return_level DOUBLE;
COMMENT ON COLUMN changepoints.return_level IS 'The level from return_date';
ALTER TABLE changepoints ADD COLUMN size_error DOUBLE;
COMMENT ON COLUMN changepoints.size_error IS 'The standard deviation of ln(level_after / level_before)';
ALTER TABLE changepoints ADD COLUMN cycle_factor DOUBLE;
COMMENT ON COLUMN changepoints.cycle_factor IS 'What its first days usually bring, as a multiple of the average day';
ALTER TABLE changepoints ADD COLUMN last_year DOUBLE;
COMMENT ON COLUMN changepoints.last_year IS 'level_after / level_before in the same weeks a year earlier';
ALTER TABLE changepoints ADD COLUMN holiday VARCHAR;
COMMENT ON COLUMN changepoints.holiday IS 'A holiday that its beginning coincides with';
ALTER TABLE changepoints ADD COLUMN lost DOUBLE;
COMMENT ON COLUMN changepoints.lost IS 'Expected less observed, so far or until its end';
ALTER TABLE changepoints ADD COLUMN lost_low DOUBLE;
COMMENT ON COLUMN changepoints.lost_low IS 'The low end of the 90% interval of lost';
ALTER TABLE changepoints ADD COLUMN lost_high DOUBLE;
COMMENT ON COLUMN changepoints.lost_high IS 'The high end of the 90% interval of lost';
COMMENT ON COLUMN message_alerts.kind IS 'change, outage, slide, retraction, missing, stale, failing or recovery';
COMMENT ON COLUMN alerts.kind IS 'change, outage, slide, retraction, missing, stale, failing or recovery';
COMMENT ON COLUMN troubles.trouble IS 'stale, failing or missing';

-- One row for each incident in traffic.
CREATE VIEW tracked_incidents AS SELECT
    incident_id, -- The id of the change that began it, in changepoints
    watch, -- The watch, or watch/page
    kind, -- How it began: change, outage or slide
    direction, -- up or down
    CASE
        WHEN status = 'retracted' THEN 'retracted'
        WHEN end_date IS NOT NULL THEN 'recovered'
        WHEN eased_on IS NOT NULL THEN 'partly recovered'
        ELSE 'open'
    END AS state, -- open, partly recovered, recovered or retracted
    start_date, -- Its first day
    end_date, -- Its last day, once it has recovered
    level_before, -- The level before it
    level_after, -- The level that it began with; for a slide, the level when it was found
    level_after / CASE WHEN level_before > 0 THEN level_before END - 1 AS size, -- -0.3 for a fall of 30%
    (size + 1) * exp(-1.645 * least(size_error, 10)) - 1 AS size_low, -- Of its 90% interval
    (size + 1) * exp(1.645 * least(size_error, 10)) - 1 AS size_high, -- Of its 90% interval
    lost, -- Expected less observed, so far or until its end; negative for a rise
    lost_low, -- The low end of the 90% interval of lost
    lost_high, -- The high end of the 90% interval of lost
    announced_on, -- The night on which an alert named it
    event_id -- Shared by the incidents that one alert stands for
FROM changepoints WHERE incident_id = changepoint_id
ORDER BY start_date, watch;

-- One row for each turn in the life of an incident.
CREATE VIEW incident_history AS SELECT
    incident_id, -- The incident, in tracked_incidents
    as_of, -- The night that saw it
    turn, -- began, deepened, partly recovered, recovered or retracted
    date, -- The first day that shows it
    level, -- The level from that day
    changepoint_id -- The change that it concerns, in changepoints
FROM (
    SELECT incident_id, changepoint_id, coalesce(confirmed_on, first_seen) AS as_of, 1 AS place,
        CASE WHEN incident_id = changepoint_id THEN 'began' ELSE 'deepened' END AS turn,
        start_date AS date, level_after AS level
    FROM changepoints
    UNION ALL SELECT incident_id, changepoint_id, eased_on, 2, 'partly recovered',
        CASE WHEN end_date IS NULL THEN return_date END, CASE WHEN end_date IS NULL THEN return_level END
    FROM changepoints
    UNION ALL SELECT incident_id, changepoint_id, recovered_on, 3,
        CASE WHEN incident_id = changepoint_id THEN 'recovered' ELSE 'partly recovered' END, return_date, return_level
    FROM changepoints
    UNION ALL SELECT incident_id, changepoint_id, retracted_on, 4, 'retracted', NULL, NULL
    FROM changepoints WHERE status = 'retracted'
)
WHERE incident_id IS NOT NULL AND as_of IS NOT NULL
ORDER BY as_of, place, incident_id;
