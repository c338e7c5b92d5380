models:
  - name: pass_k
    description: One row per cell and k, up to the number of planned trials. How repeatable success is.
    data_tests:
      - unique_key:
          name: pass_k_key
          arguments: {columns: [run_id, arm, suite, condition, k]}
    columns:
      - {name: run_id, data_type: varchar, description: '{{ doc("run_id") }}'}
      - {name: arm, data_type: varchar, description: '{{ doc("arm") }}'}
      - {name: suite, data_type: varchar, description: '{{ doc("suite") }}'}
      - {name: condition, data_type: varchar, description: '{{ doc("condition") }}'}
      - name: k
        data_type: bigint
        description: Number of trials.
      - name: tasks
        data_type: bigint
        description: Tasks with at least k scored trials.
      - name: tasks_left_out
        data_type: bigint
        description: Tasks with fewer.
      - name: pass_hat_k
        data_type: double
        description: The chance that k trials of a task all succeed, averaged over tasks.
      - {name: pass_hat_k_ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: pass_hat_k_ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - name: pass_at_k
        data_type: double
        description: The chance that at least one of k trials of a task succeeds, averaged over tasks.
      - {name: pass_at_k_ci_low, data_type: double, description: '{{ doc("ci_low") }}'}
      - {name: pass_at_k_ci_high, data_type: double, description: '{{ doc("ci_high") }}'}
      - {name: clusters, data_type: bigint, description: '{{ doc("clusters") }}'}
