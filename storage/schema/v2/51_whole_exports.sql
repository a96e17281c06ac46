ALTER TABLE exports ADD COLUMN is_complete BOOLEAN DEFAULT false;
COMMENT ON COLUMN exports.is_complete IS 'Whether what it has no row for had no traffic';
