# Gates each pull request on a pinned build. Copy it to .github/workflows/benchmark.yml, and commit the build:
#
#   ebench build --domain shop.yaml
#   ebench export build --to benchmark/v1.zip
name: benchmark

on:
  pull_request:

permissions:
  contents: read

jobs:
  benchmark:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # It pins ebench, and whatever my_agent.py imports.
      - run: pip install -r requirements.txt
      - name: Run the agent
        run: >-
          ebench run --build benchmark/v1.zip --agent my_agent:solve --trials 3
          --fail-under 0.8 --junit junit.xml
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - name: Export the trials, for `ebench verify`
        if: ${{ !cancelled() }}
        run: ebench export results --to results.zip
      # These files hold the build's rows and answers. With real rows, leave out this step and the one before.
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: benchmark
          path: |
            junit.xml
            results.zip
            ebench-out/report.html
