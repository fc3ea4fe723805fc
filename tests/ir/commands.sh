# The commands that our fixtures have beyond those of docs/pytest.md.
root=$PWD

# LLVM's checker starts much faster than its Python port. The fixtures pass with either.
if declare -F FileCheck-22 > /dev/null; then filecheck() { FileCheck-22 "$@"; }; fi

cases() { (cd "$root" && "$LDSLOWER_PYTHON" -m tests.cases "$@"); }
execute() { (cd "$root" && "$LDSLOWER_PYTHON" -m tests.execute "$@"); }
emulate() { needs llc-22 ld.lld-22 && (cd "$root" && "$LDSLOWER_PYTHON" -m tests.emulate "$@"); }

# `holds PATTERN [FILE...]` is a grep that leaves out comments.
holds() { local pattern=$1; shift; cat "$@" | grep -v '^ *;' | grep -e "$pattern" > /dev/null; }

# Stricter than LLVM's, so that a mistyped option, which gives status 2, does not pass for a refusal.
not() { "$@"; test $? = 1; }

# `same_code INPUT OUTPUT` holds if llc makes the same instructions of both.
instructions() { llc-22 -mcpu=gfx942 "$1" -o - | grep -P '^\t[a-z]' | sed 's/ *;.*//'; }
same_code() { needs llc-22 && instructions "$1" > "$2.before" && instructions "$2" | diff "$2.before" -; }
