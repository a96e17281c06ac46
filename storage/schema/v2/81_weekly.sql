COMMENT ON COLUMN message_alerts.watch IS
    'The watch, or the source whose health is told. Empty for the kind weekly, which is the weekly message';
