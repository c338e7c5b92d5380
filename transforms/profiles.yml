exectax:
  target: warehouse
  outputs:
    warehouse:
      type: duckdb
      path: "{{ env_var('EXECTAX_WAREHOUSE', 'warehouse.duckdb') }}"
      # DuckDB spreads each query over the cores itself; two models at once would only halve each one's memory.
      threads: 1
      config_options:
        memory_limit: 1200MB
        temp_directory: "{{ env_var('EXECTAX_TEMP', env_var('EXECTAX_WAREHOUSE', 'warehouse.duckdb') ~ '.tmp') }}"
        preserve_insertion_order: false
        autoinstall_known_extensions: false
