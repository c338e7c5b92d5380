{% macro cell() -%}
    run_id, arm, suite, condition
{%- endmacro %}

{# Keeps the last line that the logs hold for each key. File names sort by age. #}
{% macro latest_line(key, age='logged_at desc, file desc') -%}
    qualify row_number() over (partition by {{ key }} order by {{ age }}) = 1
{%- endmacro %}

{% macro call_id() -%}
    episode_id || '-' || episode_attempt || '-' || call
{%- endmacro %}

{# For the models that look back: the rows built now, and those of a mart that come from the latest release. #}
{% macro with_reused_runs(built, mart, columns='*') -%}
    {%- set is_reused = execute and adapter.get_relation(this.database, 'reused', mart) -%}
    {%- set relations = [built, 'reused.' ~ mart] if is_reused else [built] -%}
    (select {{ columns }} from {{ relations | join(' union all select ' ~ columns ~ ' from ') }})
{%- endmacro %}

{# Joins each row to that of its `baseline_arm` in the same run, suite and condition. #}
{% macro on_baseline_cell(rows) -%}
    on (baseline.run_id, baseline.arm, baseline.suite, baseline.condition)
    = ({{ rows }}.run_id, {{ rows }}.baseline_arm, {{ rows }}.suite, {{ rows }}.condition)
{%- endmacro %}
