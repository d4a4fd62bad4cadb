# A trace of several domains has each one's bytes, and on ARM their stores are fenced.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
cat >pairs.ml <<'ML'
let last = ref (0, 0)
let[@inline never] light () = for i = 1 to 1_000_000 do last := (i, i) done
let[@inline never] heavy () = for i = 1 to 3_000_000 do last := (i, -i) done
let () = List.iter Domain.join [ Domain.spawn light; Domain.spawn heavy ]
ML
for engine in '' --bytecode; do
  "$CRIA" build ${engine:+"$engine"} -o pairs pairs.ml
  MEMTRACE=t.ctf MEMTRACE_RATE=1e-2 ./pairs
  holds 'near(total("allocated_bytes", "light"), 24e6) and near(total("allocated_bytes", "heavy"), 72e6)' t.ctf
done

# qemu cannot show a missing fence, so the code is read.
head -n 2 pairs.ml >alone.ml
echo 'let () = light ()' >>alone.ml
for target in $CROSS_TARGETS; do
  fences() { "$CRIA" build --target "$target" --dump asm -o out "$1" 2>&1 | grep -c 'dmb ish' || true; }
  [ "$(fences pairs.ml)" -gt 0 ]
  [ "$(fences alone.ml)" = 0 ]
done
