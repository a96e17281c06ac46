# For teams that run Prefect. On one machine, `regimewatch serve` does all this by itself.
#
#   REGIMEWATCH_CONFIG=/srv/regimewatch/regimewatch.toml prefect deploy --all
#
# docs/deployment.md has the rest.
name: regimewatch

# Workers import the installed package. Nothing is cloned, so nothing is kept in a clone.
pull: []

definitions:
  no_telemetry: &no_telemetry
    env:
      DO_NOT_TRACK: "1"
      PREFECT_SERVER_ANALYTICS_ENABLED: "false"

deployments:
  - name: nightly
    entrypoint: regimewatch.flows.nightly.nightly
    parameters:
      config: "{{ $REGIMEWATCH_CONFIG }}"
    schedules:
      - cron: "0 6 * * *"
        timezone: UTC
        slug: nightly
    # A later night waits for the slot and is not cancelled. A dead worker's lease on it expires.
    concurrency_limit:
      limit: 1
      collision_strategy: ENQUEUE
      grace_period_seconds: 60
    work_pool:
      name: regimewatch
      job_variables: *no_telemetry

  - name: gpu
    entrypoint: regimewatch.flows.placement.workers.fit
    schedules: []
    work_pool:
      name: regimewatch-gpu
      job_variables: *no_telemetry
