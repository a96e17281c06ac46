-- One row for each incident and each of its observations: what its loss is measured against.
CREATE TABLE incident_days (
    incident_id VARCHAR NOT NULL, -- The incident, in tracked_incidents
    date DATE NOT NULL, -- As in change_probability, which has what was observed
    expected FLOAT NOT NULL -- The value, had nothing changed
);
