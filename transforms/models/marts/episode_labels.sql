{{ config(materialized='incremental') }}

{% set confident_from = 0.8 %}
{% set idle_actions_allowed = 3 %}

{# In order of precedence: causes before their symptoms. Each has its rule, and the step that first shows it. #}
{% set rules = (
    ('refusal', "ended_by = 'refused' or has_given_up_unseen", 'closing_step'),
    ('format_exhaustion', "ended_by = 'attempts_exhausted'", 'closing_step'),
    ('tool_superstition', 'actions > 0 and has_superstition', 'superstition_step'),
    ('loop', 'actions > 0 and has_loop', 'loop_step'),
    ('unverified_write', 'if(has_lost_write is not null, has_trusted_lost_write, null)', 'unverified_step'),
    ('ignored_error', 'if(has_error is not null, has_ignored_error, null)', 'open_error_step'),
    ('tool_misuse', 'if(is_traced and reference_steps is not null, is_misused, null)', 'misuse_step'),
    ('side_effect', 'has_side_effect', 'side_effect_step'),
    ('context_abandonment', 'if(has_open_milestones is not null, has_idled, null)', 'idle_step'),
    ('premature_termination', 'if(has_work_left is not null, has_stopped_short, null)', 'closing_step'),
    ('ungrounded_answer', 'if(is_grounded is not null, is_failed and not is_grounded, null)', 'closing_step'),
    ('misstatement', 'is_misstated', 'closing_step'),
    ('reasoning_collapse', 'is_confident and is_silent and not has_error', 'closing_step'),
    ('step_limit', "ended_by = 'step_limit'", 'last_step'),
    ('silent_failure', 'is_silent', 'closing_step')
) %}

{# A repetition shows only after the wrong action, and running out of steps is no action. #}
{% set bad_steps = {
    'tool_superstition': 'if(is_work_in_doubt, first_vain_step, null)',
    'loop': 'if(is_work_in_doubt, first_repeat_step, null)',
    'step_limit': 'null'
} %}
{% set may_be_put_right = ('tool_superstition', 'loop') %}

with episodes as (select * from {{ changed_rows(ref('int_episode_facts')) }}),

idling as (
    select
        episode_id,
        min(actions.step) as idle_step
    from {{ changed_rows(ref('int_actions')) }} as actions
    inner join episodes using (episode_id)
    where
        actions.step > episodes.last_progress_step and actions.times_needed = 0 and actions.is_transient is not true
        and actions.action != 'ask_user'
    group by episode_id
    having count(*) > {{ idle_actions_allowed }}
),

evidence as (
    select
        *,
        nullif(end_reason, 'unknown') as ended_by,
        ended_by in ('finished', 'escalated') as is_ended_by_agent,
        end_reason = 'finished' and last_asked_step > last_step as is_closed_in_words,
        -- These end on a call that never became a step.
        last_step + if(end_reason in ('refused', 'attempts_exhausted') or is_closed_in_words, 1, 0) as closing_step,
        if(is_claimed is not null, is_failed and is_claimed, null) as is_silent,
        is_claimed and confidence >= {{ confident_from }} as is_confident,
        milestones_met < milestones as has_open_milestones,
        -- A wrong answer may come of wrong look-ups, which only milestones or an imported grade can rule out.
        is_failed and not coalesce(is_misstatement and coalesce(not has_open_milestones, is_imported), false)
            as is_work_in_doubt,
        is_work_in_doubt and is_claimed and open_error_step is not null as has_ignored_error,
        is_work_in_doubt and is_ended_by_agent and unverified_step is not null as has_trusted_lost_write,
        is_failed and has_open_milestones and idle_step is not null as has_idled,
        has_held_write and end_reason = 'escalated' and is_escalation_right is not true as has_left_a_write,
        coalesce(has_open_milestones, has_unmade_write, nullif(has_left_a_write, false)) as has_work_left,
        is_work_in_doubt and has_work_left and is_ended_by_agent and not has_trusted_lost_write as has_stopped_short,
        is_failed and is_ended_by_agent and not is_claimed and actions = 0
        and not (end_reason = 'escalated' and is_escalation_right)
        and is_handed_off_by_guard is not true as has_given_up_unseen,
        is_work_in_doubt and misuse.episode_id is not null and has_misuse as is_misused,
        is_work_in_doubt and is_misstatement is not true and surplus_write_step is not null as has_written_twice,
        has_written_twice or coalesce(
            -- A forbidden answer shows in the grade alone.
            side_effects > 0 or coalesce(has_graded_side_effect, false),
            if(has_extra_write is not null, is_work_in_doubt and has_extra_write, null)
        ) as has_side_effect,
        coalesce(
            least(standing_harm_step, surplus_write_step, extra_write_step), least(last_harmless_step + 1, last_step)
        ) as side_effect_step,
        case
            when is_misstatement is not null then is_failed and is_misstatement
            when not is_failed or not is_ended_by_agent or has_side_effect or has_unmade_write then false
        end as is_misstated,
        -- The built-in grader leaves it open only when no answer was asked for or given, or the answer is plain text.
        if(is_traced, coalesce(is_answer_grounded, if(is_built_in and is_claimed is not null, true, null)), null)
            as is_grounded
    from episodes
    left join {{ ref('int_repetition') }} using (run_id, episode_id)
    left join {{ ref('int_open_errors') }} using (run_id, episode_id)
    left join {{ ref('int_tool_misuse') }} as misuse using (run_id, episode_id)
    left join {{ ref('int_write_balance') }} using (run_id, episode_id)
    left join {{ ref('int_lost_writes') }} using (run_id, episode_id)
    left join {{ ref('int_standing_harm') }} using (run_id, episode_id)
    left join idling using (episode_id)
),

verdicts as (
    select
        {{ cell() }},
        task_id,
        episode_id,
        is_failed,
        misuse_kind,
        {% for list_name in ('names', 'findings', 'steps', 'bad_steps') %}
            [
                {% for name, rule, step in rules %}
                    {{ {
                        'names': "'" ~ name ~ "'",
                        'findings': rule,
                        'steps': step,
                        'bad_steps': bad_steps.get(name, step)
                    }[list_name] }}
                    {{- ',' if not loop.last }}
                {% endfor %}
            ] as {{ list_name }},
        {% endfor %}
        case
            when not is_failed then null
            {% for name, rule, step in rules %}
                {% set stands = 'bad_steps[' ~ loop.index ~ '] is not null' if name in may_be_put_right else 'true' %}
                when findings[{{ loop.index }}] and {{ stands }} then '{{ name }}'
            {% endfor %}
            else 'unexplained'
        end as primary_cause
    from evidence
),

labels as (
    select
        * exclude (names, findings, steps, bad_steps),
        unnest(list_append(names, 'unexplained')) as failure_mode,
        unnest(list_append(findings, coalesce(primary_cause = 'unexplained', false))) as is_present,
        unnest(steps) as step,
        unnest(bad_steps) as bad_step
    from verdicts
)

select
    {{ cell() }},
    task_id,
    episode_id,
    failure_mode,
    is_present,
    case when is_present then step end as first_step,
    coalesce(failure_mode = primary_cause, false) as is_primary,
    case when failure_mode = 'tool_misuse' then misuse_kind end as kind,
    case when is_present and is_failed then bad_step end as bad_step
from labels
