name: exectax
profile: exectax
require-dbt-version: ">=1.11.0"

flags:
  send_anonymous_usage_stats: false
  version_check: false
  require_ref_searches_node_package_before_root: true

vars:
  # A sum over fewer of the calls than this is not the whole: missing usage must never win on price.
  min_coverage: 0.99
  # The mildest first, as in records.Severity.
  severities: [low, medium, high, critical]
  # The runner gives an episode up after this many.
  max_void_attempts: 3
  # The shortest prefix that is cached, where litellm lists none for the model. It is OpenAI's.
  min_cached_tokens: 1024

models:
  exectax:
    # For the incremental models: see macros/incremental.sql.
    +incremental_strategy: append
    +on_schema_change: fail
    +pre-hook: "{{ delete_changed_runs() }}"
    staging:
      +materialized: ephemeral
    intermediate:
      +materialized: table
      +schema: intermediate
    marts:
      +materialized: table
      +contract:
        enforced: true

seeds:
  exectax:
    +schema: seeds
    # The fast way reads the file where it was first parsed, which is another folder than a home's.
    +fast: false
