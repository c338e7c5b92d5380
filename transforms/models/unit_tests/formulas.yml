unit_tests:
  - name: raa_may_be_negative_but_bounded_raa_may_not
    model: reliability_adjusted_accuracy
    given:
      - {input: ref('int_intervals'), rows: []}
      - input: ref('int_cells')
        format: csv
        rows: |
          arm,productive_calls,wasted_calls,unjudged_calls,successes,scored_episodes
          mostly_wasted,1,3,0,1,2
          all_wasted,0,3,0,0,2
          one_unjudged,9,0,1,1,2
          nothing_scored,4,1,0,0,0
    expect:
      format: csv
      rows: |
        arm,success_rate,execution_tax,raa,raa_bounded
        mostly_wasted,0.5,3,-1,0.125
        all_wasted,0,,,0
        one_unjudged,0.5,,,
        nothing_scored,,0.25,,

  - name: cost_per_task_needs_99_percent_coverage
    model: cost
    given:
      - {input: ref('int_intervals'), rows: []}
      - {input: ref('int_ownership'), rows: []}
      - input: ref('int_cells')
        format: csv
        rows: |
          run_id,arm,suite,cost_usd,completed_episodes,successes,answered_calls,costed_calls,unlogged_episodes
          r,a,just_enough,8,4,2,100,99,0
          r,a,too_little,8,4,2,100,98,0
          r,a,no_success,8,4,0,100,100,0
          r,a,stated_without_calls,8,4,2,0,0,0
          r,a,an_episode_unlogged,8,4,2,100,100,1
          r,a,nothing_known,,4,2,0,0,4
      - input: ref('arms')
        rows:
          - {run_id: r, arm: a, tasks_per_day: 10}
    expect:
      format: csv
      rows: |
        suite,cost_coverage,cost_per_task_usd,cost_per_success_usd,annual_cost_usd
        just_enough,0.99,2,4,7300
        too_little,0.98,,,
        no_success,1,2,,7300
        stated_without_calls,1,2,4,7300
        an_episode_unlogged,0.75,,,
        nothing_known,,,,

  - name: k_trials_are_drawn_without_replacement
    model: int_pass_chances
    given:
      - input: ref('int_scored_episodes')
        format: csv
        rows: |
          task_id,is_success
          one_of_two,true
          one_of_two,false
          one_of_one,true
    expect:
      format: csv
      rows: |
        task_id,k,all_succeed,all_fail
        one_of_two,1,0.5,0.5
        one_of_two,2,0,0
        one_of_one,1,1,0

  - name: pass_k_leaves_out_and_counts_tasks_with_too_few_trials
    model: pass_k
    given:
      - {input: ref('int_pass_k_intervals'), rows: []}
      - input: ref('episodes')
        format: csv
        rows: |
          run_id,arm,suite,condition,task_id
          r,a,s,clean,one_of_two
          r,a,s,clean,one_of_two
          r,a,s,clean,one_of_two
          r,a,s,clean,one_of_one
      - input: ref('int_pass_chances')
        format: csv
        rows: |
          run_id,arm,suite,condition,task_id,k,all_succeed,all_fail
          r,a,s,clean,one_of_two,1,0.5,0.5
          r,a,s,clean,one_of_two,2,0,0
          r,a,s,clean,one_of_one,1,1,0
    expect:
      format: csv
      rows: |
        k,tasks,tasks_left_out,pass_hat_k,pass_at_k
        1,2,0,0.75,0.75
        2,1,1,0,1
        3,0,2,,

  - name: step_survival_is_the_most_likely_chance_per_step
    description: One pass at depth 1 and one failure at depth 2 have the likelihood p(1 - p^2), at most for 1 / sqrt(3).
    model: depth_curve
    given:
      - input: ref('episodes')
        format: csv
        rows: |
          run_id,arm,suite,condition,depth,is_scored,is_success
          r,mixed,s,clean,1,true,true
          r,mixed,s,clean,2,true,false
          r,perfect,s,clean,9,true,true
          r,hopeless,s,clean,9,true,false
          r,unscored,s,clean,9,false,
    expect:
      format: csv
      rows: |
        arm,depth,step_survival
        mixed,1,0.57735
        mixed,2,0.57735
        perfect,9,1
        hopeless,9,0
        unscored,9,
