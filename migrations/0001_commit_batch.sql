-- Stores a batch of commits, each whole or not at all, and returns the result of each that it left out,
-- by its index, and the message that announces the new events.
-- Every argument but the first is a JSON list whose members name their commit by its index, "n".
-- No two commits in a batch share a stream or a receipt. Being one statement, it holds no lock while a client pauses.
CREATE FUNCTION commit_batch(
  commit_ids uuid[], expected jsonb, new_receipts jsonb, new_events jsonb, new_messages jsonb, new_rows jsonb,
  OUT results jsonb, OUT notice_id text, OUT notices text
)
LANGUAGE plpgsql
SET enable_seqscan = off
SET jit = off
SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
  skipped int[];
  target record;
BEGIN
  -- In sorted order, so that two batches cannot deadlock. Each later statement sees what the last holder committed.
  PERFORM pg_advisory_xact_lock(key) FROM (
    SELECT DISTINCT hashtextextended(name, 0) AS key FROM (
      SELECT stream FROM jsonb_to_recordset(expected) AS x (stream text)
      UNION ALL SELECT timeline FROM jsonb_to_recordset(new_events) AS x (timeline text)
      UNION ALL SELECT id FROM jsonb_to_recordset(new_receipts) AS x (id text)
    ) AS names (name) ORDER BY key
  ) AS keys;

  SELECT coalesce(array_agg(n), '{}'), coalesce(jsonb_object_agg(n, result), '{}') INTO skipped, results FROM (
    SELECT DISTINCT ON (n) n, result FROM (
      -- A commit that finds its own events is a retry after a lost connection.
      SELECT x.n, CASE (SELECT e.commit_id FROM events e WHERE e.stream = x.stream AND e.version = x.version + 1)
        WHEN commit_ids[x.n + 1] THEN 'committed' ELSE 'conflict' END
      FROM jsonb_to_recordset(expected) AS x (n int, stream text, version int)
      WHERE x.version <> coalesce((SELECT max(e.version) FROM events e WHERE e.stream = x.stream), 0)
      UNION ALL
      SELECT x.n, 'duplicate' FROM jsonb_to_recordset(new_receipts) AS x (n int, id text)
      WHERE (SELECT true FROM receipts r WHERE r.id = x.id)
    ) AS found (n, result) ORDER BY n, result <> 'committed', result <> 'duplicate'
  ) AS firsts;

  IF new_events <> '[]' THEN
    WITH added AS (
      INSERT INTO events (stream, version, timeline, seq, lane, type, data, blob, commit_id, time)
      SELECT stream, version, timeline,
        coalesce((SELECT max(e.seq) FROM events e WHERE e.timeline = x.timeline), 0)
          + row_number() OVER (PARTITION BY timeline ORDER BY place),
        lane, type, data, blob, commit_ids[n + 1], to_timestamp(time_ms / 1000.0)
      FROM ROWS FROM (jsonb_to_recordset(new_events)
          AS (n int, stream text, version int, timeline text, lane text, type text, data text, blob text, time_ms bigint))
        WITH ORDINALITY AS x (n, stream, version, timeline, lane, type, data, blob, time_ms, place)
      WHERE n <> ALL (skipped)
      RETURNING timeline, seq, type
    )
    INSERT INTO outbox (id, address, name, args, due_at)
    SELECT gen_random_uuid(), 'events', 'events', json_agg(notice), now() + interval '2 s'
    FROM (SELECT timeline, max(seq) AS seq, array_agg(DISTINCT type) AS types FROM added GROUP BY timeline) AS notice
    HAVING count(*) > 0
    RETURNING id, args INTO notice_id, notices;
  END IF;

  IF new_receipts <> '[]' THEN
    INSERT INTO receipts (id, digest, reply)
    SELECT id, digest, reply FROM jsonb_to_recordset(new_receipts) AS x (n int, id text, digest text, reply text)
    WHERE n <> ALL (skipped);
  END IF;

  IF new_messages <> '[]' THEN
    INSERT INTO outbox (id, address, name, args, due_at)
    SELECT id, address, name, args, now() + after_ms * interval '1 ms'
    FROM jsonb_to_recordset(new_messages) AS x (n int, id text, address text, name text, args text, after_ms float8)
    WHERE n <> ALL (skipped)
    ON CONFLICT DO NOTHING;
  END IF;

  FOR target IN
    SELECT "table", array_agg(id) AS ids, jsonb_agg("values") FILTER (WHERE "values" IS NOT NULL) AS kept
    FROM jsonb_to_recordset(new_rows) AS x (n int, "table" text, id text, "values" jsonb)
    WHERE n <> ALL (skipped) GROUP BY "table"
  LOOP
    EXECUTE format('DELETE FROM %I WHERE id = ANY ($1)', target."table") USING target.ids;
    EXECUTE format('INSERT INTO %1$I SELECT * FROM jsonb_populate_recordset(NULL::%1$I, $1)', target."table")
      USING target.kept;
  END LOOP;
END
$$;
--> statement-breakpoint
-- Uncompressed, so that reading a page of a blob does not mean unpacking all that comes before it.
ALTER TABLE blobs ALTER COLUMN content SET STORAGE EXTERNAL;
