{% set counts = (
    'planned_episodes', 'scored_episodes', 'completed_episodes', 'self_judged_episodes', 'unlogged_episodes',
    'successes', 'calls', 'productive_calls', 'wasted_calls', 'unjudged_calls', 'answered_calls', 'costed_calls'
) %}

with cells as (
    select * from {{ ref('int_cells') }}
    where condition = 'clean'
),

sums as (
    select
        run_id,
        arm,
        {% for count in counts %}
            {{ total(count) }} as {{ count }},
        {% endfor %}
        sum(cost_usd) as cost_usd,
        {{ strict_sum('wasted_cost_usd') }} as wasted_cost_usd
    from cells
    group by run_id, arm
),

per_call as (
    select
        run_id,
        arm,
        {{ percentiles('call', 'latency_ms') }}
    from {{ ref('calls') }}
    where condition = 'clean' and is_arm_call and is_answered
    group by run_id, arm
),

per_episode as (
    select
        run_id,
        arm,
        {{ percentiles('episode', 'duration_ms') }}
    from {{ ref('episodes') }}
    where condition = 'clean' and is_completed
    group by run_id, arm
)

select *
from sums
left join per_call using (run_id, arm)
left join per_episode using (run_id, arm)
