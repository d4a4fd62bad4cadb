# An executable is the same bit for bit, on one processor or on several.
awk 'BEGIN {
  print "let f0 n = Format.asprintf \"%d\" n"
  for (i = 1; i <= 1500; i++)
    printf "let[@inline never] f%d n = if n > %d.5 then \"%d\" else f%d (%s)\n", i, i, i, i - 1,
      i == 1 ? "int_of_float n" : "n +. 0.25"
  print "let () = print_string (f1500 0.)"
}' >chain.ml
first=$(taskset -pc $$ | sed 's/.*: //; s/[-,].*//')
taskset -c "$first" "$CRIA" build -o alone chain.ml
"$CRIA" build -o together chain.ml
cmp alone together
[ "$(./together)" = 299 ]
