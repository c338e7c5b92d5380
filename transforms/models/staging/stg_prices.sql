select
    *,
    'prices.yaml' as price_source
from {{ source('raw', 'price') }}
