# What to build, and which agents to run on it. Flags override these values.

domains: [moba, music, meeting]   # bundled names, or paths relative to this file
tasks: 120         # per domain, shared evenly among the kinds and levels
# kinds: [all]     # change, question, cases, ask, live, plan; or all that a domain supports
# levels: 1-5      # one level or a range, up to 10; each level doubles a task's size
# questions: 30    # read-only questions per domain, scored apart
seed: 0
scale: 1           # multiplies row counts
# build: v1        # run a pinned build, and build nothing

# With no model, scripted baselines run: reference, idle, careless, and the habits that the kinds catch.
models:
#  - openai/gpt-5.5                   # any LiteLLM name
#  - model: ollama_chat/qwen3
#    api_base: http://localhost:11434
#    api_key_env: MY_KEY              # the variable that holds the key, never the key
#    parameters: {temperature: 0.7}
#    prices: {input: 0, output: 0}    # US dollars per million tokens
#    concurrency: 2
#    requests_per_minute: 60

modes: [tools]     # any of tools, code, search and workflows
trials: 3          # per task: the k of Avg@k, Pass@k and Pass^k
concurrency: 8     # trials in flight at once
# budget: 20       # US dollars for one command or launch; the UI needs one for paid models
# limit: 10        # run only this many of each domain's tasks
# max_turns: 100
# perturb: [runtime]   # interface, intent, output, runtime
# allow_real_data: true   # send a domain's real rows (init --keep-data) to remote models

# Models that write or check the data and the tasks. With none, a build needs no key.
roles:
#  author: openai/gpt-5.5               # in place of the composer
#  validators: {models: [openai/gpt-5.5, anthropic/claude-sonnet-5, gemini/gemini-3.5-flash], quorum: 2}
#  filler: {model: openai/gpt-5.5, writes: {music: [artists.name, playlists]}}
#  weak: gemini/gemini-3.5-flash        # drops the tasks that it always passes
#  rewriter: {model: openai/gpt-5.5, language: Chinese}

# Dask, for composing, validation and rollouts. Give one of the two.
compute:
#  workers: 4                    # processes on this machine
#  scheduler: tcp://host:8786

# Fresh trials of every agent on the tasks as last built, compared with earlier nights.
nightly:
  enabled: false     # true starts the schedule in `ebench ui`; `ebench nightly` runs one night at any time
  cron: "0 3 * * *"
  timezone: UTC
  # budget: 20       # US dollars for a whole night
  # against: v1      # compare with this label, not with earlier nights
  # calibrate: [cases]   # also find each agent's level in these kinds
