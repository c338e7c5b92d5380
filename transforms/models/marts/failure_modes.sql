with labels as (select * from {{ ref('episode_labels') }}),

counts as (
    select
        {{ cell() }},
        failure_mode,
        count(*) as scored_episodes,
        count(is_present) as known_episodes,
        count(*) filter (where is_present is null) as unknown_episodes,
        case when count(is_present) > 0 then count(*) filter (where is_present) end as episodes,
        count(*) filter (where is_primary) as primary_episodes
    from labels
    group by {{ cell() }}, failure_mode
)

select
    *,
    -- A rule is often easier to rule out than to prove, so "never" needs every episode known.
    case when episodes > 0 or unknown_episodes = 0 then {{ ratio('episodes', 'known_episodes') }} end as share
from counts
