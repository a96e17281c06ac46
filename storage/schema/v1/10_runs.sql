-- The schema versions that this file has been through.
CREATE TABLE schema_version (
    version INTEGER NOT NULL, -- The highest one is the file's version
    applied_at TIMESTAMP NOT NULL -- When the file was brought to it, in UTC
);

-- One row for each run that was stored. A run that was cut short leaves nothing.
CREATE TABLE runs (
    run_id INTEGER NOT NULL, -- Counts up from 1
    as_of DATE NOT NULL, -- The night: data published later was not used
    started_at TIMESTAMP NOT NULL, -- In UTC
    finished_at TIMESTAMP, -- When the results were committed, in UTC
    status VARCHAR NOT NULL, -- ok, or failed if the run has rows in problems
    device VARCHAR, -- What the models were fitted on
    version VARCHAR NOT NULL, -- The release of Regimewatch
    simulated BOOLEAN NOT NULL -- Whether the settings mark the data as simulated
);

-- What failed in a run. The rest of that run was stored.
CREATE TABLE problems (
    run_id INTEGER NOT NULL, -- The run
    subject VARCHAR NOT NULL, -- The series, watch or destination that failed
    message VARCHAR NOT NULL -- The cause
);

-- One row for each run and source: how fresh it was.
CREATE TABLE source_outcomes (
    run_id INTEGER NOT NULL, -- The run
    source VARCHAR NOT NULL, -- The series' name in the settings
    last_date DATE, -- Its last observation. Null if it has none yet
    stale BOOLEAN NOT NULL, -- Whether that was too long ago, by the source's own calendar
    changed BIGINT NOT NULL, -- How many values the run added or revised
    notes VARCHAR -- How its files were read, one note to a line, in the run that first read them
);
