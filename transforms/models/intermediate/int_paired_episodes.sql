{{ config(materialized='view') }}

with paired_runs as (select unnest([run_id, other_run_id]) as run_id from {{ ref('int_pairs') }})

select
    episodes.*,
    tasks.task_identity
from {{ with_reused_runs(ref('episodes'), 'episodes') }} as episodes
inner join {{ with_reused_runs(ref('task_results'), 'task_results') }} as tasks using ({{ cell() }}, task_id)
semi join paired_runs using (run_id)
where condition = 'clean'
