models:
  - name: trajectories
    description: >-
      One row per cell and task with a scored episode. Steps here are those that reached the environment, and means are
      over the trials whose log has the figure.
    data_tests:
      - unique_key:
          name: trajectories_key
          arguments: {columns: [run_id, arm, suite, condition, task_id]}
    columns:
      - {name: run_id, data_type: varchar, description: '{{ doc("run_id") }}'}
      - {name: arm, data_type: varchar, description: '{{ doc("arm") }}'}
      - {name: suite, data_type: varchar, description: '{{ doc("suite") }}'}
      - {name: condition, data_type: varchar, description: '{{ doc("condition") }}'}
      - {name: task_id, data_type: varchar, description: '{{ doc("task_id") }}'}
      - {name: scored_episodes, data_type: bigint, description: '{{ doc("scored_episodes") }}'}
      - {name: successes, data_type: bigint, description: '{{ doc("successes") }}'}
      - name: reference_steps
        data_type: bigint
        description: Actions of the reference solution, without the closing one.
      - name: mean_steps
        data_type: double
        description: Steps per trial.
      - name: mean_success_steps
        data_type: double
        description: Steps per successful trial.
      - name: step_ratio
        data_type: double
        description: Steps per successful trial / reference steps. Giving up early never looks efficient.
      - name: mean_backtracks
        data_type: double
        description: Steps per trial that led back to a state or page that had been left.
      - name: distinct_paths
        data_type: bigint
        description: Different sequences of calls among the trials.
      - name: path_agreement
        data_type: double
        description: The share of pairs of trials that made the same calls in the same order. NULL with one trial.
      - name: mean_cost_usd
        data_type: double
        description: Spend per trial.
      - name: cost_variation
        data_type: double
        description: Sample standard deviation of the trials' spend / its mean. NULL with one trial.
