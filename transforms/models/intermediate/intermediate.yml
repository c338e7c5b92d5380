models:
  - name: int_prices
    description: >-
      One row per run, arm and payer (the arm, or the run's judge), after prices.yaml. Cache prices are filled in.
  - name: int_attempts
    description: One row per try at an episode, with its result if it has one.
  - name: int_episode_spend
    description: One row per episode that was begun. The arm's calls, tokens and dollars over all tries.
  - name: int_episode_activity
    description: One row per episode that was begun. The steps, faults and time of its final try.
  - name: int_scored_episodes
    description: One row per scored episode, with its cluster and its sums of calls, waste and spend.
  - name: int_cells
    description: One row per planned cell (run, arm, suite and condition). The sums that the formulas read.
  - name: int_arm_totals
    description: One row per run and arm, fit or not. The same sums for the clean condition, with all suites pooled.
  - name: int_cascade
    description: One row per garbled cell. The calls after a spoiled reply, and after the same step in a clean episode.
