COMMENT ON COLUMN deliveries.status IS
    'pending, sent, failed and to be tried again, or refused for good';
