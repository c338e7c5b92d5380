with differences as (
    select * exclude (other_run_id) from {{ ref('int_differences') }}
    where run_id = other_run_id
)

select * from differences
union all by name
select
    run_id,
    other_arm as arm,
    arm as other_arm,
    metric,
    other_value as value,
    value as other_value,
    0 - difference as difference,
    0 - ci_high as ci_low,
    0 - ci_low as ci_high,
    case verdict when 'better' then 'worse' when 'worse' then 'better' else verdict end as verdict,
    shared_tasks,
    shared_clusters,
    more_tasks_needed
from differences
