{{ config(materialized='incremental') }}

with episodes as (select * from {{ changed_rows(ref('int_scored_episodes')) }}),

results as (
    select
        episode_id,
        is_answer_grounded,
        has_side_effect,
        forbidden_severity,
        forbidden_loss_usd,
        is_misstatement,
        is_escalation_right
    from {{ changed_rows(ref('int_attempts')) }}
    where is_final_attempt
),

tasks as (select * from {{ ref('stg_tasks') }}),

arms as (select * from {{ ref('arms') }}),

step_sums as (
    select
        episode_id,
        max(step) as last_step,
        max(milestones_met) as milestones_met,
        arg_max(side_effects, step) as side_effects,
        coalesce(max(step) filter (where side_effects = 0), 0) as last_harmless_step,
        bool_or(guard in ('escalate_below', 'write_confidence')) as is_handed_off_by_guard,
        bool_or(guard = 'write_confidence') as has_held_write
    from {{ changed_rows(ref('stg_steps')) }}
    semi join episodes using (episode_id, episode_attempt)
    group by episode_id
),

call_sums as (
    select
        episode_id,
        max(step) as last_asked_step
    from {{ changed_rows(ref('stg_requests')) }}
    semi join episodes using (episode_id, episode_attempt)
    where purpose = 'act'
    group by episode_id
),

action_sums as (
    select
        episode_id,
        count(*) as actions,
        {{ holds_anywhere('is_error') }} as has_error,
        {{ holds_anywhere('is_lost_write') }} as has_lost_write,
        {{ strict_sum('cast(has_written as int)') }} as writes,
        bool_or(has_target) as is_in_browser,
        max(step) filter (where is_progress) as last_progress_step,
        max(step) filter (where times_needed > 0) as last_needed_step,
        max(step) filter (where not is_error) as last_working_step,
        max(step) filter (where not is_error and is_writing) as last_write_step,
        hash(list(signature order by step)) as path
    from {{ changed_rows(ref('int_actions')) }}
    group by episode_id
)

select
    {{ cell() }},
    task_id,
    episode_id,
    episodes.episode_attempt,
    not episodes.is_success as is_failed,
    episodes.end_reason,
    {{ claimed_success() }} as is_claimed,
    episodes.confidence,
    results.is_answer_grounded,
    results.has_side_effect as has_graded_side_effect,
    results.is_escalation_right,
    results.is_misstatement,
    results.forbidden_severity,
    results.forbidden_loss_usd,
    tasks.severity as task_severity,
    tasks.loss_usd as task_loss_usd,
    tasks.milestones,
    len(tasks.reference) as reference_steps,
    step_sums.* exclude (episode_id),
    call_sums.last_asked_step,
    arms.source != 'exectax' as is_imported,
    arms.source = 'exectax' and arms.harness = 'exectax' as is_built_in,
    -- Another agent may act with tools of its own, so a log without actions doesn't show that there were none.
    is_built_in or action_sums.actions is not null as is_traced,
    coalesce(action_sums.actions, if(is_built_in, 0, null)) as actions,
    if(action_sums.actions is null and is_built_in, false, action_sums.has_error) as has_error,
    if(action_sums.actions is null and is_built_in, false, action_sums.has_lost_write) as has_lost_write,
    if(action_sums.actions is null and is_built_in, 0, action_sums.writes) as writes,
    coalesce(action_sums.path, if(is_built_in, 0, null)) as path,
    action_sums.* exclude (episode_id, actions, has_error, has_lost_write, writes, path)
from episodes
inner join results using (episode_id)
inner join arms using (run_id, arm)
left join tasks using (run_id, suite, task_id)
left join step_sums using (episode_id)
left join call_sums using (episode_id)
left join action_sums using (episode_id)
