with garbled as (
    select * from {{ ref('int_scored_episodes') }}
    where condition = 'garbled'
),

clean as (
    select * exclude (condition) from {{ ref('int_scored_episodes') }}
    where condition = 'clean'
),

calls as (
    select * exclude ({{ cell() }}) from {{ ref('calls') }}
    where is_arm_call and is_final_attempt
),

first_spoiled as (
    select
        episode_id,
        min(step) as spoiled_step
    from calls
    where outcome = 'injected'
    group by episode_id
),

-- Later steps have longer prompts, and a higher tax for that alone. So the clean side is cut at the same step.
sides as (
    select
        {{ cell() }},
        first_spoiled.spoiled_step,
        unnest([garbled.episode_id, clean.episode_id]) as episode_id,
        unnest([false, true]) as is_clean
    from garbled
    inner join first_spoiled using (episode_id)
    inner join clean using (run_id, arm, suite, task_id, trial)
)

select
    {{ cell() }},
    count(*) filter (where calls.is_wasted and not sides.is_clean) as later_wasted_calls,
    count(*) filter (where calls.is_productive and not sides.is_clean) as later_productive_calls,
    count(*) filter (where calls.is_wasted and sides.is_clean) as clean_later_wasted_calls,
    count(*) filter (where calls.is_productive and sides.is_clean) as clean_later_productive_calls
from sides
left join calls on sides.episode_id = calls.episode_id and sides.spoiled_step < calls.step
group by {{ cell() }}
