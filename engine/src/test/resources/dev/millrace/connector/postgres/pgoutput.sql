-- What the .hex files beside this one were captured with, from a new database on a server with wal_level = logical:
--   psql -qAt -f pgoutput.sql | grep -E '^[0-9a-f]+$' > pgoutput-15.hex
SET TimeZone = 'UTC';
SET logical_decoding_work_mem = '64kB';
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TABLE keyed (id int PRIMARY KEY, note text, mood mood);
ALTER TABLE keyed ALTER note SET STORAGE EXTERNAL;
CREATE TABLE whole (id int PRIMARY KEY, data bytea, pad char(4));
ALTER TABLE whole REPLICA IDENTITY FULL;
CREATE TABLE filler (n int);
CREATE PUBLICATION captured FOR TABLE keyed, whole;
SELECT FROM pg_create_logical_replication_slot('captured', 'pgoutput');

INSERT INTO keyed VALUES (1, repeat('x', 2500), 'sad'), (2, '', NULL);
UPDATE keyed SET mood = 'glad' WHERE id = 1;
UPDATE keyed SET id = 3, note = 'Grüße' WHERE id = 2;
DELETE FROM keyed WHERE id = 3;

BEGIN;
INSERT INTO whole VALUES (1, '\x00ff', 'a');
SELECT FROM pg_logical_emit_message(true, 'app', 'inside');
UPDATE whole SET data = NULL;
DELETE FROM whole;
COMMIT;
SELECT FROM pg_logical_emit_message(false, 'app', 'outside');

SELECT FROM pg_replication_origin_create('elsewhere');
SELECT FROM pg_replication_origin_session_setup('elsewhere');
TRUNCATE whole, keyed RESTART IDENTITY;
SELECT FROM pg_replication_origin_session_reset();

-- Rows of the table that is not published fill the memory, so these two are streamed.
BEGIN;
INSERT INTO keyed VALUES (10, 'kept', NULL);
SAVEPOINT inner_work;
INSERT INTO keyed VALUES (11, 'taken back', NULL);
INSERT INTO filler SELECT generate_series(1, 600);
ROLLBACK TO inner_work;
INSERT INTO keyed VALUES (12, 'kept', NULL);
COMMIT;
BEGIN;
INSERT INTO keyed VALUES (13, 'taken back', NULL);
INSERT INTO filler SELECT generate_series(1, 600);
ROLLBACK;

DELETE FROM keyed WHERE id = 10;

SELECT encode(data, 'hex') FROM pg_logical_slot_get_binary_changes('captured', NULL, NULL,
    'proto_version', '2', 'streaming', 'on', 'messages', 'on', 'publication_names', 'captured');
SELECT FROM pg_drop_replication_slot('captured');
