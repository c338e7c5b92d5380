with episodes as (select * from {{ ref('int_episode_facts') }}),

spend as (
    select
        episode_id,
        if(costed_calls = answered_calls, cost_usd, null) as cost_usd
    from {{ ref('int_scored_episodes') }}
),

visits as (
    select
        episode_id,
        unnest([state_before, state_after]) as state,
        unnest([step - 0.5, step]) as moment,
        unnest([false, state_after != state_before]) as is_move
    from {{ ref('int_actions') }}
    -- A step that stays where it was is no visit, and leaving it out spares sorting most of a tool agent's steps.
    where (state_after = state_before) is not true
),

returns as (
    select
        episode_id,
        is_move and moment > min(moment) over (partition by episode_id, state) as is_backtrack,
        is_move is null and state is null as is_unseen
    from visits
),

backtracks as (
    select
        episode_id,
        count(*) filter (where is_backtrack and not is_unseen) as backtracks,
        bool_or(is_unseen) as is_unseen
    from returns
    group by episode_id
),

trials as (
    select
        episodes.*,
        spend.cost_usd,
        if(is_traced and backtracks.is_unseen is not true, coalesce(backtracks.backtracks, 0), null) as backtracks,
        if(path is null, null, count(*) over (partition by {{ cell() }}, task_id, path) - 1) as trials_alike
    from episodes
    inner join spend using (episode_id)
    left join backtracks using (episode_id)
)

select
    {{ cell() }},
    task_id,
    count(*) as scored_episodes,
    count(*) filter (where not is_failed) as successes,
    any_value(reference_steps) as reference_steps,
    avg(actions) as mean_steps,
    avg(actions) filter (where not is_failed) as mean_success_steps,
    {{ ratio('avg(actions) filter (where not is_failed)', 'any_value(reference_steps)') }} as step_ratio,
    avg(backtracks) as mean_backtracks,
    nullif(count(distinct path), 0) as distinct_paths,
    {{ ratio('sum(trials_alike)', 'count(path) * (count(path) - 1)') }} as path_agreement,
    avg(cost_usd) as mean_cost_usd,
    {{ ratio('stddev_samp(cost_usd)', 'avg(cost_usd)') }} as cost_variation
from trials
group by {{ cell() }}, task_id
