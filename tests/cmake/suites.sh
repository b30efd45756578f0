#!/usr/bin/env bash
# Each suite is named after its file, and ctest runs it.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/../package/common.sh"

need ctest

# A folder of its own keeps this ctest from overwriting the logs of the one that is running.
echo "subdirs(\"$build/tests\")" >CTestTestfile.cmake
ctest --show-only=json-v1 | grep -oP -- '--test-suite=\K[^"]+' | sort -u >registered

for program in "$build"/tests/bin/*-tests; do
  "$program" --list-test-cases --reporters=xml | grep '<TestCase ' >>cases
done
[[ -s cases ]] || fail "there are no test cases"

while read -r line; do
  [[ $line =~ testsuite=\"([^\"]*)\"\ filename=\"([^\"]*)\" ]] || fail "this has no suite: $line"
  suite=${BASH_REMATCH[1]}
  [[ ${BASH_REMATCH[2]} == */tests/${suite%:*}_test.cpp ]] || fail "$suite is in ${BASH_REMATCH[2]}"
  # Another test starts these.
  [[ $suite == *:child ]] || grep -qxF "$suite" registered || fail "no test runs $suite"
done <cases
