with episodes as (select * from {{ ref('episodes') }}),

tasks as (select * from {{ ref('stg_tasks') }}),

sums as (
    select
        {{ cell() }},
        task_id,
        count(*) as planned_episodes,
        count(*) filter (where is_scored) as scored_episodes,
        count(*) filter (where is_success) as successes,
        {{ total('productive_calls') }} as productive_calls,
        {{ total('wasted_calls') }} as wasted_calls,
        {{ total('unjudged_calls') }} as unjudged_calls,
        sum(cost_usd) as cost_usd
    from episodes
    group by {{ cell() }}, task_id
)

select
    {{ cell() }},
    task_id,
    tasks.identity as task_identity,
    tasks.goal,
    tasks.family,
    tasks.site,
    tasks.depth,
    array_to_string(tasks.tags, ', ') as tags,
    planned_episodes,
    scored_episodes,
    successes,
    {{ success_rate() }} as success_rate,
    productive_calls,
    wasted_calls,
    {{ execution_tax() }} as execution_tax,
    cost_usd,
    count(success_rate) over all_arms as arms_scored,
    min(success_rate) over all_arms = 1 as is_solved_by_all,
    max(success_rate) over all_arms = 0 as is_solved_by_none
from sums
left join tasks using (run_id, suite, task_id)
window all_arms as (partition by run_id, suite, condition, task_id)
