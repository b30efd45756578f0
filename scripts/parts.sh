# shellcheck shell=bash
# Calls COMMAND PART for each part, and then names those that failed: run_parts COMMAND PART...
run_parts() {
  local command=$1 part status failed=()
  # One part's failure does not cost the others. Behind ||, set -e would be off within it.
  for part in "${@:2}"; do
    set +e
    (set -e && "$command" "$part")
    status=$?
    set -e
    ((status == 0)) || failed+=("$part")
  done
  if ((${#failed[@]} > 0)); then
    echo "These parts failed, or were skipped: ${failed[*]}" >&2
    exit 1
  fi
}
