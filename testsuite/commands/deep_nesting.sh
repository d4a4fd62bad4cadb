# Deep phrases compile, and those beyond a limit get an error.

# repeat COUNT TEXT
repeat() {
  awk -v count="$1" -v text="$2" 'BEGIN { while (count-- > 0) print text }'
}

# too_deep LIMIT: deep.ml is refused, for that limit.
too_deep() {
  local status=0
  "$CRIA" check deep.ml 2>message || status=$?
  [ $status = 2 ] && grep "nested too deeply.*$1" message
}

{ echo 'let () = print_int'; repeat 10000 '('; echo 7; repeat 10000 ')'; } >parentheses.ml
[ "$("$CRIA" run parentheses.ml)" = 7 ]

{ echo 'let () = print_int (List.length ('; repeat 10000 '0 ::'; echo '[]))'; } >conses.ml
[ "$("$CRIA" run conses.ml)" = 10000 ]

for link in '(' '1 +' '1 ::' 'let x = 1 in' 'if true then 1 else' '!'; do
  { echo 'let x ='; repeat 300000 "$link"; echo 1; } >deep.ml
  too_deep '250000 levels'
done

for link in 'module M = struct' 'module type S = sig' 'class c = object inherit'; do
  { echo "$link"; repeat 5000 "${link#class c = }"; } >deep.ml
  too_deep '4000 levels'
done
for link in '%(' '@[<'; do
  echo "let _ = Format.printf \"$(repeat 20 "$link" | tr -d '\n')>\"" >deep.ml
  too_deep '12 levels'
done

# A limit on address space shrinks the compiler's stack.
{ echo 'let x ='; repeat 100000 '('; echo 1; repeat 100000 ')'; } >deep.ml
(ulimit -v 100000 && too_deep "compiler's stack")
