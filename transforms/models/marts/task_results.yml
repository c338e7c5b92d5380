models:
  - name: task_results
    description: One row per cell and task.
    data_tests:
      - unique_key:
          name: task_results_key
          arguments: {columns: [run_id, arm, suite, condition, task_id]}
    columns:
      - {name: run_id, data_type: varchar, description: '{{ doc("run_id") }}'}
      - {name: arm, data_type: varchar, description: '{{ doc("arm") }}'}
      - {name: suite, data_type: varchar, description: '{{ doc("suite") }}'}
      - {name: condition, data_type: varchar, description: '{{ doc("condition") }}'}
      - {name: task_id, data_type: varchar, description: '{{ doc("task_id") }}'}
      - name: task_identity
        data_type: varchar
        description: Hash of the task's definition. Two runs share a task unless both have one and they differ.
      - name: goal
        data_type: varchar
        description: What the agent was asked to do.
      - {name: family, data_type: varchar, description: '{{ doc("family") }}'}
      - {name: site, data_type: varchar, description: '{{ doc("site") }}'}
      - {name: depth, data_type: bigint, description: '{{ doc("depth") }}'}
      - name: tags
        data_type: varchar
        description: The task's tags, separated by commas.
      - {name: planned_episodes, data_type: bigint, description: '{{ doc("planned_episodes") }}'}
      - {name: scored_episodes, data_type: bigint, description: '{{ doc("scored_episodes") }}'}
      - {name: successes, data_type: bigint, description: '{{ doc("successes") }}'}
      - {name: success_rate, data_type: double, description: '{{ doc("success_rate") }}'}
      - {name: productive_calls, data_type: bigint, description: '{{ doc("productive_calls") }}'}
      - {name: wasted_calls, data_type: bigint, description: '{{ doc("wasted_calls") }}'}
      - {name: execution_tax, data_type: double, description: '{{ doc("execution_tax") }}'}
      - {name: cost_usd, data_type: double, description: '{{ doc("cost_usd") }}'}
      - name: arms_scored
        data_type: bigint
        description: Arms of the run with a scored episode of the task under this condition.
      - name: is_solved_by_all
        data_type: boolean
        description: Every one of those arms passed every scored trial.
      - name: is_solved_by_none
        data_type: boolean
        description: None of those arms passed any.
