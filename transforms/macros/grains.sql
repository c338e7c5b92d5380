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
