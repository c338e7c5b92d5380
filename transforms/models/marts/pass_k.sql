with episodes as (select * from {{ ref('episodes') }}),

tasks as (
    select
        {{ cell() }},
        task_id,
        count(*) as planned
    from episodes
    group by {{ cell() }}, task_id
),

ks as (
    select
        {{ cell() }},
        count(*) as planned_tasks,
        unnest(generate_series(1, max(planned))) as k
    from tasks
    group by {{ cell() }}
),

chances as (select * from {{ ref('int_pass_chances') }}),

figures as (
    select
        {{ cell() }},
        k,
        count(chances.task_id) as tasks,
        ks.planned_tasks - count(chances.task_id) as tasks_left_out,
        avg(chances.all_succeed) as pass_hat_k,
        avg(1 - chances.all_fail) as pass_at_k
    from ks
    left join chances using ({{ cell() }}, k)
    group by {{ cell() }}, k, ks.planned_tasks
)

select
    figures.*,
    {{ interval_of('pass_hat_k') }},
    {{ interval_of('pass_at_k') }},
    coalesce(intervals.clusters, 0) as clusters
from figures
left join {{ ref('int_pass_k_intervals') }} as intervals using ({{ cell() }}, k)
