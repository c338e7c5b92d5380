models:
  - name: cost
    description: One row per cell (run, arm, suite and condition). Spend per task, per success and per year.
    data_tests:
      - unique_key:
          name: cost_key
          arguments: {columns: [run_id, arm, suite, condition]}
    columns:
      - {name: run_id, data_type: varchar, description: '{{ doc("run_id") }}'}
      - {name: arm, data_type: varchar, description: '{{ doc("arm") }}'}
      - {name: suite, data_type: varchar, description: '{{ doc("suite") }}'}
      - {name: condition, data_type: varchar, description: '{{ doc("condition") }}'}
      - {name: completed_episodes, data_type: bigint, description: '{{ doc("completed_episodes") }}'}
      - {name: successes, data_type: bigint, description: '{{ doc("successes") }}'}
      - {name: input_tokens, data_type: bigint, description: '{{ doc("input_tokens") }}'}
      - {name: cached_input_tokens, data_type: bigint, description: '{{ doc("cached_input_tokens") }}'}
      - {name: output_tokens, data_type: bigint, description: '{{ doc("output_tokens") }}'}
      - {name: cost_usd, data_type: double, description: '{{ doc("cost_usd") }}'}
      - {name: wasted_cost_usd, data_type: double, description: '{{ doc("wasted_cost_usd") }}'}
      - {name: answered_calls, data_type: bigint, description: '{{ doc("answered_calls") }}'}
      - {name: costed_calls, data_type: bigint, description: '{{ doc("costed_calls") }}'}
      - name: unlogged_episodes
        data_type: bigint
        description: Completed, imported episodes with no call and no stated cost.
      - {name: cost_coverage, data_type: double, description: '{{ doc("cost_coverage") }}'}
      - {name: cost_per_task_usd, data_type: double, description: '{{ doc("cost_per_task_usd") }}'}
      - {name: cost_per_success_usd, data_type: double, description: '{{ doc("cost_per_success_usd") }}'}
      - {name: tasks_per_day, data_type: bigint, description: '{{ doc("tasks_per_day") }}'}
      - {name: annual_cost_usd, data_type: double, description: '{{ doc("annual_cost_usd") }}'}
      - {name: annual_waste_usd, data_type: double, description: '{{ doc("annual_waste_usd") }}'}
      - {name: price_source, data_type: varchar, description: '{{ doc("price_source") }}'}
      - {name: is_price_illustrative, data_type: boolean, description: '{{ doc("is_price_illustrative") }}'}
