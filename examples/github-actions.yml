# Checks port.py on four machines and merges their reports. Copy it to .github/workflows/.
# Set the repository variable KERNELPARITY_URL to a git URL of kernelparity, pinned to a commit.
name: kernelparity

on: [push, pull_request]

permissions:
  contents: read

env:
  KERNELPARITY_URL: ${{ vars.KERNELPARITY_URL }}

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "kernelparity[tensorflow-cpu] @ git+$KERNELPARITY_URL"
      - run: >-
          kernelparity check port.py --known known.toml --cases 8000
          --shard ${{ matrix.shard }}/${{ strategy.job-total }} --out shard-${{ matrix.shard }}
        continue-on-error: true # the merge gives the verdict, and fails if a shard is missing
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}

  merge:
    needs: check
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "kernelparity @ git+$KERNELPARITY_URL"
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
      - run: kernelparity merge shard-* --out kernelparity-report
      - run: cat kernelparity-report/summary.md >> "$GITHUB_STEP_SUMMARY"
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: kernelparity-report
          path: kernelparity-report
