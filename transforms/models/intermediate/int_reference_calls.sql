{{ config(materialized='ephemeral') }}

with listed as (
    select
        run_id,
        suite,
        task_id,
        struct_extract(unnest(reference), 'action') as action,
        struct_extract(unnest(reference), 'arguments') as arguments
    from {{ ref('stg_tasks') }}
)

select
    run_id,
    suite,
    task_id,
    action,
    {{ call_signature() }} as signature,
    any_value({{ argument_names() }}) as argument_names,
    count(*) as times_needed
from listed
group by run_id, suite, task_id, action, signature
