-- Where each announced event in a split source happened, as judged on the night that told it.
CREATE TABLE change_causes (
    event_id VARCHAR NOT NULL, -- The event, in changepoints
    place INTEGER NOT NULL, -- 1 for the first cause
    segment VARCHAR NOT NULL, -- From dimension to value, as JSON; {} for everywhere alike
    share DOUBLE NOT NULL, -- Its part of the total's change
    before DOUBLE NOT NULL, -- What was expected of it: a period's mean, or the ratio
    after DOUBLE NOT NULL, -- What was seen
    probability DOUBLE NOT NULL, -- That it moved, and that it is this segment and no overlapping one
    effect VARCHAR NOT NULL -- volume; or for a ratio, rate or mix, whose figures are shares of the trials
);

-- Releases, campaigns and ranking updates.
CREATE TABLE calendar_events (
    origin VARCHAR NOT NULL, -- file or google
    key VARCHAR NOT NULL, -- Google's id, or the place in the file
    date DATE NOT NULL, -- Its first day
    end_date DATE, -- Its last day; NULL while a ranking update is rolling out
    name VARCHAR NOT NULL -- What it is called
);

-- The events that lie within each change's date interval, or on the day before. None is known to be its cause.
CREATE VIEW coinciding_events AS SELECT
    changepoint_id, -- The change, in changepoints
    watch, -- Its watch
    c.date AS change_date, -- Its date
    e.name, -- The event
    e.date, -- The event's first day
    e.end_date, -- The event's last day
    e.origin -- file or google
FROM changepoints c JOIN calendar_events e
    ON e.date <= c.latest AND coalesce(e.end_date, e.date + 45) >= c.earliest - 1
ORDER BY c.date, watch, e.date;

ALTER TABLE outcomes ADD COLUMN site VARCHAR;
COMMENT ON COLUMN outcomes.site IS 'The watch of the settings that this one is a part of, else itself';
ALTER TABLE outcomes ADD COLUMN segment VARCHAR;
COMMENT ON COLUMN outcomes.segment IS 'In a split source, its part as JSON: {} for the total, and a value like /docs/* for a section';
ALTER TABLE outcomes ADD COLUMN metric VARCHAR;
COMMENT ON COLUMN outcomes.metric IS 'The name of what its series counts, where that is known';
