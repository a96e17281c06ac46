-- One row for each version of a file that was merged into observations.
CREATE TABLE exports (
    export_id INTEGER NOT NULL, -- Counts up in the order of storing
    source VARCHAR NOT NULL, -- The [series] table that it belongs to
    path VARCHAR NOT NULL, -- Where it was found, relative to the settings if it was beneath them
    digest VARCHAR NOT NULL, -- The SHA-256 of its bytes, by which it is recognised
    size BIGINT NOT NULL, -- In bytes
    status VARCHAR NOT NULL, -- merged, forgotten, or reread with other options
    definition VARCHAR NOT NULL, -- As in sources. It counts only while the two are the same
    options VARCHAR NOT NULL, -- The options that it was read with
    first_date DATE NOT NULL, -- Its first date
    last_date DATE NOT NULL, -- Its last date that was stored
    starts_whole BOOLEAN NOT NULL, -- False if its first period may be partial
    ends_whole BOOLEAN NOT NULL, -- False if that last period may be unfinished
    is_cut BOOLEAN NOT NULL, -- Whether it has later rows, which were not published on that night
    holds_counts BOOLEAN NOT NULL, -- Whether all its values are whole numbers, none negative
    reach DATE NOT NULL, -- Its last date, or the winner's reach when it was accepted. The latest wins
    tiebreak DOUBLE NOT NULL, -- Its last date's total count, or likewise the winner's. The highest wins a tie
    run_id INTEGER -- The run that stored it; NULL for forget and accept
);

-- The series that each export lists.
CREATE TABLE export_series (
    export_id INTEGER NOT NULL, -- The export
    series VARCHAR NOT NULL -- A series in it
);

-- The values of each export, where they differ from those of the exports stored before it.
CREATE TABLE export_values (
    export_id INTEGER NOT NULL, -- Later exports with this series and date repeat the value, until another row
    series VARCHAR NOT NULL, -- As in observations
    date DATE NOT NULL, -- As in observations
    value DOUBLE -- NULL where the export has no value
);

-- The files that runs pass over, until they are accepted.
CREATE TABLE forgotten_files (
    source VARCHAR NOT NULL, -- The [series] table that passes over it
    path VARCHAR NOT NULL, -- Where the file was when it was forgotten
    digest VARCHAR NOT NULL -- As in exports
);
