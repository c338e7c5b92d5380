with judged as (
    select * from {{ ref('int_scored_episodes') }}
    where grader = 'judge'
),

counts as (
    select
        {{ cell() }},
        count(*) as judged_episodes,
        count(is_reviewed_success) as reviewed_episodes,
        count(*) filter (where is_success and is_reviewed_success) as true_passes,
        count(*) filter (where is_success and not is_reviewed_success) as false_passes,
        count(*) filter (where not is_success and is_reviewed_success) as false_failures,
        count(*) filter (where not is_success and not is_reviewed_success) as true_failures
    from judged
    left join {{ ref('stg_reviews') }} using (episode_id)
    group by {{ cell() }}
)

select
    *,
    {{ ratio('true_passes', 'true_passes + false_passes') }} as precision,
    {{ ratio('true_passes', 'true_passes + false_failures') }} as recall,
    {{ ratio('true_passes + true_failures', 'reviewed_episodes') }} as agreement
from counts
