description: Load one night into the warehouse, and keep an audit row of the run.

include: shared.yaml

before:
  - {connection: dw, file: "${setup}"}
  - connection: dw
    set: run_id
    sql: |
      INSERT INTO etl_run (business_day, started_at, status) VALUES (:day, :run_started, 'running');
      SELECT MAX(run_id) FROM etl_run WHERE started_at = :run_started

# Each file publishes before the next starts, so the facts find tonight's versions.
run: [dimensions.yaml, facts.yaml, rekey.yaml]

after:
  - connection: dw
    sql: |
      UPDATE etl_run
      SET status = 'succeeded', loaded = :loaded, rejected = :rejected, rekeyed = :rekeyed
      WHERE run_id = :run_id

on_failure:
  - connection: dw
    sql: UPDATE etl_run SET status = 'failed', message = :error WHERE started_at = :run_started
