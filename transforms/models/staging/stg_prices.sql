select
    * exclude (is_illustrative),
    if(is_illustrative, 'illustrative', 'prices.yaml') as price_source
from {{ source('raw', 'price') }}
