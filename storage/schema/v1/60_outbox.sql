-- One row for each message; a digest holds many alerts.
CREATE TABLE messages (
    message_id VARCHAR NOT NULL, -- Stands in the body, so that a repeat can be recognised
    position INTEGER NOT NULL, -- Counts the messages in the order in which they were raised
    raised_on DATE NOT NULL, -- The night that raised it
    title VARCHAR NOT NULL, -- The title, as sent
    body VARCHAR NOT NULL, -- The text, as sent
    chart VARCHAR -- The watch whose chart goes with it
);

-- One row for each thing that a message tells.
CREATE TABLE message_alerts (
    message_id VARCHAR NOT NULL, -- The message, in messages
    watch VARCHAR NOT NULL, -- The watch, or the source whose health is told
    kind VARCHAR NOT NULL, -- change, retraction, stale, failing or recovery
    changepoint_id VARCHAR -- The change, in changepoints
);

-- One row for each message and destination.
CREATE TABLE deliveries (
    message_id VARCHAR NOT NULL, -- The message, in messages
    destination VARCHAR NOT NULL, -- Its name in the settings; console if they have none
    status VARCHAR NOT NULL, -- pending, sent, or failed and to be tried again
    attempts INTEGER NOT NULL, -- How many runs have tried to deliver it
    error VARCHAR, -- Why the last attempt failed
    sent_at TIMESTAMP -- When the destination took it, in UTC
);

-- One row for each alert and destination.
CREATE VIEW alerts AS SELECT
    raised_on, -- The night that raised it
    watch, -- The watch, or the source whose health is told
    kind, -- change, retraction, stale, failing or recovery
    changepoint_id, -- The change, in changepoints
    destination, -- Its name in the settings; console if they have none
    status, -- pending, sent, or failed and to be tried again
    sent_at, -- When the destination took it, in UTC
    attempts, -- How many runs have tried to deliver it
    error, -- Why the last attempt failed
    message_id -- The message that tells it, in messages
FROM message_alerts JOIN messages USING (message_id) JOIN deliveries USING (message_id)
ORDER BY position, watch, destination;

-- The sources reported as in trouble, and not yet as recovered.
CREATE TABLE troubles (
    source VARCHAR NOT NULL, -- The source, or the watch that cannot be fitted
    trouble VARCHAR NOT NULL -- stale or failing
);
