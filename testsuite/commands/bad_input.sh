# Bad input to the compiler, and damaged bytecode, get exit status 2 and a message with the cause.
refused() {
  local message=$1 status=0
  shift
  "$@" >output 2>&1 || status=$?
  if [ $status != 2 ] || ! grep -qF -- "$message" output; then
    echo "$*: status $status, and not '$message' but:"
    cat output
    return 1
  fi
}

echo 'let () = print_string "ran"' >good.ml
refused 'absent.ml: No such file' "$CRIA" build absent.ml
refused 'no option --fast' "$CRIA" build --fast good.ml
refused '-o needs a value' "$CRIA" build good.ml -o
refused 'would overwrite the source' "$CRIA" build -o good.ml good.ml
refused 'Cannot write the executable absent/program' "$CRIA" build -o absent/program good.ml

mkdir cycle
echo 'let x = B.x' >cycle/a.ml
echo 'let x = C.x' >cycle/b.ml
echo 'let x = A.x' >cycle/c.ml
refused 'A -> B -> C -> A' "$CRIA" build cycle

printf 'let x = 1\nexternal f : int -> int = "nowhere"\nlet _ = f x\n' >unknown.ml
for flag in --verify --bytecode; do
  refused 'nowhere is defined nowhere' "$CRIA" build $flag unknown.ml
  grep -q '^File "unknown.ml", line 2' output
done

# A failed build leaves the executable as it was.
"$CRIA" build -o program good.ml
refused 'defined nowhere' "$CRIA" build -o program unknown.ml
[ "$(./program)" = ran ]

# Bytecode needs no other program to build.
PATH=/nonexistent "$CRIA" build --bytecode -o whole good.ml
[ "$(./whole)" = ran ]
head -c -100 whole >short
cp whole damaged
printf 'junk' | dd of=damaged bs=1 seek=$(($(stat -c %s whole) - 500)) conv=notrunc status=none
chmod +x short
refused 'cut short' ./short
refused 'checksum' ./damaged
[ "$(wc -l <output)" = 1 ]
