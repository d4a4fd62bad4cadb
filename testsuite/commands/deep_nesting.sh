# Deep phrases compile, and those beyond the parser's limit get an error.

# repeat COUNT TEXT
repeat() {
  awk -v count="$1" -v text="$2" 'BEGIN { while (count-- > 0) print text }'
}

{ echo 'let () = print_int'; repeat 10000 '('; echo 7; repeat 10000 ')'; } >parentheses.ml
[ "$("$CRIA" run parentheses.ml)" = 7 ]

{ echo 'let () = print_int (List.length ('; repeat 10000 '0 ::'; echo '[]))'; } >conses.ml
[ "$("$CRIA" run conses.ml)" = 10000 ]

for link in '(' '1 +' '1 ::' 'let x = 1 in' 'if true then 1 else' '!'; do
  { echo 'let x ='; repeat 300000 "$link"; echo 1; } >deep.ml
  status=0
  "$CRIA" check deep.ml 2>message || status=$?
  [ $status = 2 ]
  grep 'nested too deeply' message
done
