with episodes as (select * from {{ ref('episodes') }}),

tasks as (
    select
        {{ cell() }},
        task_id,
        count(*) as planned,
        count(*) filter (where is_scored) as n,
        count(*) filter (where is_success) as c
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

draws as (
    select
        *,
        unnest(generate_series(1, n)) as k
    from tasks
),

-- C(c, k) / C(n, k) as a running product, since the factorials overflow.
chances as (
    select
        *,
        product(greatest(c - k + 1, 0) / (n - k + 1)) over first_k as all_succeed,
        product(greatest(n - c - k + 1, 0) / (n - k + 1)) over first_k as all_fail
    from draws
    window first_k as (partition by {{ cell() }}, task_id order by k)
)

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
