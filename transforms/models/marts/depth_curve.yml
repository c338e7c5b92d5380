models:
  - name: depth_curve
    description: One row per cell and task depth. Tasks that state no depth have no row.
    data_tests:
      - unique_key:
          name: depth_curve_key
          arguments: {columns: [run_id, arm, suite, condition, depth]}
    columns:
      - {name: run_id, data_type: varchar, description: '{{ doc("run_id") }}'}
      - {name: arm, data_type: varchar, description: '{{ doc("arm") }}'}
      - {name: suite, data_type: varchar, description: '{{ doc("suite") }}'}
      - {name: condition, data_type: varchar, description: '{{ doc("condition") }}'}
      - {name: depth, data_type: bigint, description: '{{ doc("depth") }}'}
      - {name: scored_episodes, data_type: bigint, description: '{{ doc("scored_episodes") }}'}
      - {name: successes, data_type: bigint, description: '{{ doc("successes") }}'}
      - {name: success_rate, data_type: double, description: '{{ doc("success_rate") }}'}
      - name: step_survival
        data_type: double
        description: >-
          The p for which p ^ depth best fits the cell's episodes, by maximum likelihood. The same on each of its rows.
      - name: fitted_success_rate
        data_type: double
        description: Step survival ^ depth.
