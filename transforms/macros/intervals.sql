{# Columns <metric>_ci_low and <metric>_ci_high, from `intervals`, for the metric in `figures`.
   They are NULL where the figure is, and hold it whatever the rounding. #}
{% macro interval_of(metric) -%}
    {% for end, outermost in (('low', 'least'), ('high', 'greatest')) -%}
        case
            when figures.{{ metric }} is not null and intervals.{{ metric }}_ci_{{ end }} is not null
                then {{ outermost }}(figures.{{ metric }}, intervals.{{ metric }}_ci_{{ end }})
        end as {{ metric }}_ci_{{ end }}
        {{- ', ' if not loop.last }}
    {%- endfor %}
{%- endmacro %}
