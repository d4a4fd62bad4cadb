# cria profile on OCaml: arguments and status pass through, and no wrong line is ever quoted.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
mkdir 'my café'
printf '%s\r\n' $'\xef\xbb\xbf''let kept = List.init 300_000 (fun i ->' $'\t(i, Sys.argv.(1)))' \
  'let () = print_endline (snd (List.hd kept)); exit 3' >'my café/hoard.ml'

exits 3 "$CRIA" profile --rate 1e-2 --metric end --details 2 'my café/hoard.ml' -- 'two words'
[ "$(head -n 1 out)" = 'two words' ]
says '2 | (i, Sys.argv.(1)))'
says 'held by Hoard.kept'
says 'cria view hoard.ctf'

"$CRIA" build -o hoard 'my café/hoard.ml'
exits 3 "$CRIA" profile --rate 1e-2 -o built.ctf -- ./hoard x
holds 'near(r["live_at_end_bytes"], 14.4e6) and not r["live_at_end_includes_garbage"]' built.ctf
exits 0 "$CRIA" profile --rate 1e-2 -o shell.ctf --follow -- sh -c './hoard x; true'
holds 'near(total("live_at_end_bytes", "Hoard"), 14.4e6)' shell.ctf shell.ctf.*

echo >>'my café/hoard.ml'
exits 0 "$CRIA" report hoard.ctf
says 'has changed since the program was built'
holds 'not any("source" in site for site in r["user_sites"] if "hoard" in site["file"])' hoard.ctf
rm -r 'my café'
exits 0 "$CRIA" report hoard.ctf
says 'is no longer where the program was built'

echo 'let x = 1 + ""' >wrong.ml
exits 2 "$CRIA" profile wrong.ml
[ ! -e wrong.ctf ]
refuses 'built already' profile --track-access -- ./hoard
refuses 'no source or program' profile

# A capture has the user's name, and not that of the library function that was inlined to make it.
cat >rows.ml <<'ML'
let parse line =
  let fields = String.split_on_char ',' line in
  fun () -> List.length fields
let kept = List.init 20_000 (fun i -> parse (Printf.sprintf "%d,a,b" i))
ML
exits 0 "$CRIA" profile --rate 0.01 -o rows.ctf rows.ml
holds "any('fields (closure at rows.ml:3)' in s.get('retained_by', []) for s in r['user_sites'])" rows.ctf
holds "'string list' in [s.get('type') for s in r['user_sites'] if s['line'] == 2]" rows.ctf

# A function that ends in sprintf is blamed for its string, whatever else went into making that.
cat >labels.ml <<'ML'
let[@inline never] key i = Printf.sprintf "key-%d-%s" i "abc"
let[@inline never] title i = Format.asprintf "title %d@ %s" i "abc"
let keys = Array.init 20_000 key
let titles = Array.init 20_000 title
ML
exits 0 "$CRIA" profile --rate 0.01 -o labels.ctf labels.ml
holds "[(s['line'], s['type']) for s in r['user_sites'] if s['live_at_end_bytes'] > 3e5] ==
  [(2, 'string'), (1, 'string')]" labels.ctf

# Files that are meant for sharing hold no arguments, and no source far from a site.
{ echo 'let password = "swordfish"'; seq 9 | sed 's/.*/(* & *)/'; echo 'let kept = List.init 9999 succ'; } >secret.ml
exits 0 "$CRIA" profile --rate 0.01 secret.ml -- --token=hunter2
secrets() { "$CRIA" report secret.ctf "$@" | grep -o 'hunter2\|swordfish\|List.init 9999' | LC_ALL=C sort -u | xargs; }
[ "$(secrets --format json --group-by process)" = 'List.init 9999' ]
[ "$(secrets --format html)" = 'List.init 9999' ]
[ "$(secrets --format json --with-arguments)" = 'List.init 9999 hunter2' ]
[ "$(secrets --format html --with-sources)" = 'List.init 9999 swordfish' ]
echo old >page.html
"$CRIA" view --no-open -o page.html secret.ctf
[ "$(stat -c %a page.html) $(grep -o 'hunter2\|swordfish' page.html | xargs)" = '600 hunter2 swordfish' ]
