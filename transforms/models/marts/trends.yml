models:
  - name: trends
    description: >-
      One row per run and fit arm. The headline figures of each benchmark's arms from run to run, each on its own
      run's tasks.
    data_tests:
      - unique_key:
          name: trends_key
          arguments: {columns: [run_id, arm]}
    columns:
      - {name: run_id, data_type: varchar, description: '{{ doc("run_id") }}'}
      - {name: arm, data_type: varchar, description: '{{ doc("arm") }}'}
      - {name: benchmark, data_type: varchar, description: '{{ doc("benchmark") }}'}
      - {name: started_at, data_type: timestamp, description: '{{ doc("started_at") }}'}
      - name: run_number
        data_type: bigint
        description: The run's place among the arm's fit runs of this benchmark, from 1 for the oldest.
      - name: previous_run_id
        data_type: varchar
        description: The one before it.
      - {name: model, data_type: varchar, description: '{{ doc("model") }}'}
      - {name: reported_model, data_type: varchar, description: '{{ doc("reported_models") }}'}
      - {name: is_spec_changed, data_type: boolean, description: '{{ doc("is_spec_changed") }}'}
      - {name: scored_episodes, data_type: bigint, description: '{{ doc("scored_episodes") }}'}
      - {name: clusters, data_type: bigint, description: '{{ doc("clusters") }}'}
      - {name: success_rate, data_type: double, description: '{{ doc("success_rate") }}'}
      - {name: success_rate_ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: success_rate_ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - {name: execution_tax, data_type: double, description: '{{ doc("execution_tax") }}'}
      - {name: execution_tax_ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: execution_tax_ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - {name: raa_bounded, data_type: double, description: '{{ doc("raa_bounded") }}'}
      - {name: raa_bounded_ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: raa_bounded_ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - {name: cost_per_task_usd, data_type: double, description: '{{ doc("cost_per_task_usd") }}'}
      - {name: cost_per_task_usd_ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: cost_per_task_usd_ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - {name: cost_per_success_usd, data_type: double, description: '{{ doc("cost_per_success_usd") }}'}
      - {name: cost_per_success_usd_ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: cost_per_success_usd_ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - {name: episode_p50_ms, data_type: double, description: '{{ doc("episode_p50_ms") }}'}
      - {name: episode_p50_ms_ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: episode_p50_ms_ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - {name: episode_p95_ms, data_type: double, description: '{{ doc("episode_p95_ms") }}'}
      - {name: episode_p95_ms_ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: episode_p95_ms_ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - {name: is_price_illustrative, data_type: boolean, description: '{{ doc("is_price_illustrative") }}'}
