-- What each [series] table of the settings has been read as.
CREATE TABLE sources (
    source VARCHAR NOT NULL, -- Its name in the settings
    definition VARCHAR NOT NULL, -- What it measures. A new definition starts a new history
    kind VARCHAR NOT NULL, -- price or rate, unless the settings say otherwise
    period VARCHAR NOT NULL, -- What one value covers: day, week, month, quarter or year
    file_columns VARCHAR NOT NULL -- The columns that are read from its files, as a JSON list
);

-- Every series. A source gives one, or one for each page if it fans out.
CREATE TABLE series (
    series VARCHAR NOT NULL, -- The source's name, or source/page
    source VARCHAR NOT NULL -- Its name in the settings
);

-- The latest value of each series on each date, a last period that may be unfinished included.
CREATE TABLE observations (
    series VARCHAR NOT NULL, -- The source's name, or source/page
    date DATE NOT NULL, -- The day, or the date of the week, month, quarter or year
    value DOUBLE NOT NULL, -- A missing value has no row
    run_id INTEGER -- The run that stored this value; NULL for forget and accept
);

-- Values that were once in observations, and were revised or withdrawn.
CREATE TABLE revisions (
    series VARCHAR NOT NULL, -- As in observations
    date DATE NOT NULL, -- As in observations
    value DOUBLE NOT NULL, -- The earlier value
    run_id INTEGER, -- The run that stored it; NULL for forget and accept
    replaced_by INTEGER, -- The run that replaced it; NULL for forget and accept
    replaced_at TIMESTAMP NOT NULL -- When, in UTC
);
