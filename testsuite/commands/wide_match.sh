# In a match so wide that its cases are compared by groups, just the unused ones get a warning.
{
  echo 'let f = function'
  for ((i = 0; i < 200; i++)); do echo "| Some ($i, \"k$i\") -> $i"; done
  echo '| Some (7, "k7" as _pair) -> 0' # line 202, unused
  echo '| Some (300, _) when false -> 0'
  echo '| Some (_, "any") | Some (300, "a") -> 0'
  echo '| Some (300, "any") -> 0' # 205, unused
  echo '| Some ((8 | 9), "k8") -> 0'
  echo '| Some (9, "k8") -> 0' # 207, unused
  echo '| Some (300, "b") -> 0'
  echo '| _ -> 0'
  echo '| None -> 0' # 210, unused
} >wide.ml
"$CRIA" check -w -12 wide.ml 2>warnings
[ "$(grep -o 'line [0-9]*' warnings | xargs)" = 'line 202 line 205 line 207 line 210' ]
