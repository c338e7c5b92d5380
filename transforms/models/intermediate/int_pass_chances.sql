with tasks as (
    select
        {{ cell() }},
        task_id,
        cluster_id,
        count(*) as n,
        count(*) filter (where is_success) as c
    from {{ ref('int_scored_episodes') }}
    group by {{ cell() }}, task_id, cluster_id
),

draws as (
    select
        *,
        unnest(generate_series(1, n)) as k
    from tasks
)

-- C(c, k) / C(n, k) as a running product, since the factorials overflow.
select
    *,
    product(greatest(c - k + 1, 0) / (n - k + 1)) over first_k as all_succeed,
    product(greatest(n - c - k + 1, 0) / (n - k + 1)) over first_k as all_fail
from draws
window first_k as (partition by {{ cell() }}, task_id order by k)
