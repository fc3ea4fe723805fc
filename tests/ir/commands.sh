# The commands that our fixtures have beyond those of docs/pytest.md.
root=$PWD

# LLVM's checker starts much faster than its Python port, but the fixtures must pass with either. So CI, while it has no
# LLVM on the path, names LLVM's checker in LDSLOWER_SECOND_CHECKER, and both judge.
if [ -n "$LDSLOWER_SECOND_CHECKER" ]; then
  filecheck() {
    local input=$LDSLOWER_STATE/input.$BASHPID
    cat > "$input" && ldslower_check_without_directives "$LDSLOWER_SECOND_CHECKER" "$@" < "$input" &&
      ldslower_check_without_directives "$LDSLOWER_PYTHON" -P -m filecheck "$@" < "$input"
  }
elif declare -F FileCheck-22 > /dev/null; then
  filecheck() { FileCheck-22 "$@"; }
fi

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
