#!/bin/bash
# Usage: make-logins.sh LOGINS HASHED
# Adds a random password to LOGINS (NAME:PASSWORD lines) for each login that lacks one, then writes Mosquitto's
# password file HASHED from it. No password appears on a command line, where other users could see it.
set -euo pipefail
logins=${1:?usage: make-logins.sh LOGINS HASHED}
hashed=${2:?usage: make-logins.sh LOGINS HASHED}
umask 077
touch "$logins"
trap 'rm -f "$logins.new" "$hashed.new"' EXIT

# People add lines by hand, so drop what editors leave: a byte-order mark, carriage returns, blank lines.
sed -e '1s/^\xEF\xBB\xBF//' -e 's/^\s*//' -e 's/\s*$//' -e '/^$/d' -e "\$a\\" "$logins" >"$logins.new"
if bad=$(grep -nvE '^(#|[A-Za-z0-9_.-]+:.+$)' "$logins.new"); then
    echo "entry ${bad%%:*} of $logins is not NAME:PASSWORD; mend or remove it" >&2
    exit 1
fi
for name in station viewer commander; do
    grep -q "^$name:" "$logins.new" || echo "$name:$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')" >>"$logins.new"
done
mv "$logins.new" "$logins"

grep -v '^#' "$logins" >"$hashed.new"
mosquitto_passwd -U "$hashed.new"
mv "$hashed.new" "$hashed"
