{{ config(materialized='view') }}

select * from {{ ref('episodes') }}
where is_scored
