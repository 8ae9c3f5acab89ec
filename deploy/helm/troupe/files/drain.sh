#!/usr/bin/env bash
# Has this node hand everything over, for up to $1 seconds. SIGTERM alone allows only 2.
# The image has no curl, so bash itself speaks HTTP.
set -uo pipefail
admin=${TROUPE_ADMIN/#0.0.0.0:/127.0.0.1:}

ask() {
  local status
  exec 3<>"/dev/tcp/${admin%:*}/${admin##*:}" || return
  # A Secret that was made from a file may end in a newline.
  printf '%s\r\n' "POST /v1/nodes/$TROUPE_NODE/drain HTTP/1.1" "Host: $admin" \
    "Authorization: Bearer ${TROUPE_ADMIN_TOKEN//[$'\r\n']/}" "Content-Length: 0" \
    "Connection: close" "" >&3
  read -r -t 6 _ status _ <&3 && echo "$status"
}

status=
while ((SECONDS < $1)); do
  status=$(ask)
  case $status in
    # New clients still come until every proxy has dropped the pod, and are redirected meanwhile.
    200) exec sleep 2 ;;
    # No other node is left to take anything.
    422) exit 0 ;;
    202 | 429 | 503) sleep 0.5 ;;
    *) break ;;
  esac
done
echo "The node was not drained. The last answer was: ${status:-none}" >&2
exit 1
