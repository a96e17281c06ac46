-- One row for each change ever tracked.
CREATE TABLE changepoints (
    changepoint_id VARCHAR NOT NULL, -- Stays the same when the date moves
    watch VARCHAR NOT NULL, -- The watch, or watch/page
    date DATE NOT NULL, -- The first day of the new regime, as last fitted
    earliest DATE NOT NULL, -- The start of the 90% interval for the date
    latest DATE NOT NULL, -- The end of the 90% interval for the date
    probability DOUBLE NOT NULL, -- That the change is real, whatever its exact date
    before DOUBLE, -- The estimate of the regime before
    after DOUBLE, -- The estimate of the regime after
    status VARCHAR NOT NULL, -- baseline, provisional, confirmed or retracted
    first_seen DATE NOT NULL, -- The night on which it first appeared
    direction VARCHAR NOT NULL, -- up or down, from level_before to level_after
    level_before DOUBLE, -- The fitted value just before the change
    level_after DOUBLE, -- The fitted value just after the change
    model VARCHAR NOT NULL, -- The model that last found it
    site VARCHAR NOT NULL, -- The watch that fanned out, else the watch itself
    confirmed_on DATE, -- The night on which it was confirmed
    retracted_on DATE, -- The last night on which it was retracted
    event_id VARCHAR, -- Shared by the changes that one alert stands for
    announced_on DATE, -- The night on which an alert named it
    followed_up_on DATE, -- The night on which that alert was withdrawn
    acknowledged_at TIMESTAMP, -- When it was marked as known, in UTC
    note VARCHAR, -- The note given when it was marked as known
    prior_date DATE NOT NULL, -- The date of the observation before earliest
    covered_through DATE, -- The last observation when it joined its event
    missing_since DATE -- If in doubt, the last date seen with it supported
);

-- A row for each night on which a change's date or status moved, or its probability by 0.02.
CREATE TABLE changepoint_history (
    changepoint_id VARCHAR NOT NULL, -- The change, in changepoints
    as_of DATE NOT NULL, -- The night from which this was believed
    date DATE NOT NULL, -- The first day of the new regime
    earliest DATE NOT NULL, -- The start of the 90% interval for the date
    latest DATE NOT NULL, -- The end of the 90% interval for the date
    probability DOUBLE NOT NULL, -- That the change is real, whatever its exact date
    status VARCHAR NOT NULL -- The status after that night
);

-- What each watch last tracked, which tells news from history.
CREATE TABLE baselines (
    watch VARCHAR NOT NULL, -- The watch, or watch/page
    fingerprint VARCHAR NOT NULL, -- Of the settings and version behind the fit
    last_date DATE NOT NULL, -- The last observation fitted
    observations INTEGER NOT NULL -- How many were fitted; more means back-filled history
);
