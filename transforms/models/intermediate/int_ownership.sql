with episodes as (select * from {{ ref('episodes') }}),

runs as (select * from {{ ref('stg_runs') }}),

reviews as (select * from {{ ref('stg_reviews') }}),

attended as (
    select
        {{ cell() }},
        episodes.duration_ms,
        reviews.minutes_to_recover,
        coalesce(reviews.is_reviewed_success, episodes.is_success) as is_right,
        case
            when episodes.end_reason = 'escalated' then runs.escalation_minutes
            when is_right then 0
            when not is_right and {{ claimed_success() }} then runs.silent_failure_minutes
            when not is_right and not {{ claimed_success() }} then runs.announced_failure_minutes
        end as assumed_minutes
    from episodes
    inner join runs using (run_id)
    left join reviews using (episode_id)
    where episodes.is_completed
),

sums as (
    select
        {{ cell() }},
        {{ covered_sum('duration_ms') }} / 3.6e6 as hours,
        count(minutes_to_recover) as measured_episodes,
        sum(minutes_to_recover) as measured_minutes,
        {{ strict_sum('coalesce(minutes_to_recover, assumed_minutes)') }} as people_minutes
    from attended
    group by {{ cell() }}
)

select
    {{ cell() }},
    runs.infrastructure_usd_per_hour as assumed_infrastructure_usd_per_hour,
    runs.people_usd_per_hour as assumed_people_usd_per_hour,
    runs.escalation_minutes as assumed_escalation_minutes,
    runs.announced_failure_minutes as assumed_announced_failure_minutes,
    runs.silent_failure_minutes as assumed_silent_failure_minutes,
    sums.measured_episodes,
    sums.measured_minutes,
    sums.people_minutes,
    sums.people_minutes / 60 * runs.people_usd_per_hour as people_usd,
    sums.hours * runs.infrastructure_usd_per_hour as infrastructure_usd
from sums
inner join runs using (run_id)
