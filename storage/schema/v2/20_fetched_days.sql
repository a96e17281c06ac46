-- Each day that a traffic service or a query was asked for, so that it need not be asked again.
CREATE TABLE fetched_days (
    source VARCHAR NOT NULL, -- Its name in the settings
    definition VARCHAR NOT NULL, -- As in sources. It counts only while the two are the same
    date DATE NOT NULL, -- The day
    total DOUBLE, -- The sum of its metrics, unsplit. NULL if the replies said nothing of it
    tries_left INTEGER NOT NULL, -- How many more runs will ask for it; 0 once it is stored
    is_complete BOOLEAN NOT NULL -- Whether no row was withheld, so that a page without one had 0
);

-- What a service gave under an earlier definition. It returns to observations with that definition.
CREATE TABLE shelved_observations (
    source VARCHAR NOT NULL, -- Its name in the settings
    definition VARCHAR NOT NULL, -- What it measured
    series VARCHAR NOT NULL, -- As in observations
    date DATE NOT NULL, -- As in observations
    value DOUBLE NOT NULL -- As in observations
);
