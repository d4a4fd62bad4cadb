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
  holds '[d["name"] for d in r["domains"][:2]] == ["domain 1", "domain 2"] and
    [near(d["allocated_bytes"], truth) for d, truth in zip(r["domains"], [72e6, 24e6])] == [True] * 2' t.ctf
done

# Each is within five standard deviations of what the domain itself counts, however it allocates:
# in the minor heap or the major, from OCaml or from C, and in a slot that an earlier one has left.
cat >counted.ml <<'ML'
let keep x = ignore (Sys.opaque_identity x)
let short = Marshal.to_string (List.init 20 string_of_int) []
let long = Marshal.to_string (List.init 2000 string_of_int) []
let works = [
  (fun i -> keep (List.init 100 (( + ) i)));
  (fun i -> keep (Array.make (300 + (i mod 300)) i));
  (fun i -> keep (Marshal.from_string (if i mod 100 = 0 then long else short) 0));
  (fun i -> keep (String.make (i mod 4000) 'x', [ i; i ])) ]
let counted work () =
  for i = 1 to 20_000 do work i done;
  let bytes = Gc.allocated_bytes () in
  Printf.sprintf "'domain %d': %.0f," (Domain.self () :> int) bytes
let () =
  for _ = 1 to 2 do
    List.map (fun work -> Domain.spawn (counted work)) works
    |> List.iter (fun domain -> print_string (Domain.join domain))
  done
ML
for engine in '' --bytecode; do
  "$CRIA" build ${engine:+"$engine"} -o counted counted.ml
  exact="{$(MEMTRACE=t.ctf MEMTRACE_RATE=1e-2 ./counted)}"
  holds "[abs(g['allocated_bytes'] - truth) < 5 * (truth * 8 / 1e-2) ** 0.5 for g in r['groups']
    for name, truth in $exact.items() if name == g['name']] == [True] * 8" --group-by domain t.ctf
done

# A domain has the bytes of all its threads, in each file of a run.
cat >teams.ml <<'ML'
let kept = Array.make 3 []
let fill k () = for _ = 1 to 10_000 do kept.(k) <- Bytes.create 1000 :: kept.(k) done
let team () = List.iter Thread.join [ Thread.create (fill 1) (); Thread.create (fill 2) () ]
let () = fill 0 (); Domain.join (Domain.spawn team)
ML
"$CRIA" build -o teams teams.ml
MEMTRACE=teams.ctf MEMTRACE_RATE=1e-3 CRIA_TRACE_LIMIT=64k,99 ./teams
holds '[(g["name"], round(g["live_at_end_bytes"] / 1e7)) for g in r["groups"]] == [("domain 1", 2), ("domain 0", 1)]' \
  --group-by domain teams.ctf*
holds 'sum(near(g["allocated_bytes"], 10.4e6) for g in r["groups"]) == 3' --group-by thread teams.ctf*

# qemu cannot show a missing fence, so the code is read.
cat >alone.ml <<'ML'
let[@inline never] publish cell item = cell := [ item ]
let[@inline never] count cell = cell := 1
let[@inline never] force (suspended : int Lazy.t) = Lazy.force suspended
let () = ignore (Sys.opaque_identity (publish, count, force))
ML
{ cat alone.ml && echo 'let () = Domain.join (Domain.spawn ignore)'; } >together.ml
for target in $CROSS_TARGETS; do
  for name in alone together; do
    "$CRIA" build --target "$target" --dump asm -o out $name.ml >$name.s 2>&1
  done
  [ "$(grep -c dmb alone.s || true)" = 0 ]
  # accesses FUNCTION: its loads of bytes, its stores outside the frame, and its fences, in order.
  accesses() {
    sed -n "/^Together\.$1[.0-9]*:/,/cfi_endproc/p" together.s | grep -v '\[sp' |
      grep -oE '\<(dmb ish(ld)?|ldu?rb|stu?r)\>' | tr -d u | tr '\n' ' '
  }
  [[ $(accesses publish) = *'dmb ish str '* ]]
  [[ $(accesses count) = 'dmb ish'*' str ' ]]
  [[ $(accesses force) = 'ldrb dmb ish'* ]]
done
