# cria report: every format, every kind of input, and bad input.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
simulate a.ctf 1e-3 1

exits 0 "$CRIA" report a.ctf
says 'main.ml:12 holds'
says 'held by Cache.table > Hashtbl.t.data'
says 'Also churn: main.ml:20 Main.decode'
[ "$(wc -l <out)" -le 30 ]
[ "$(grep -c $'\033' out)" = 0 ]
"$CRIA" report --color always a.ctf | grep -c $'\033' >/dev/null
exits 0 "$CRIA" report a.ctf --group-by type --metric allocated --top 1
says '86% string and'
exits 0 "$CRIA" report a.ctf --at 0.42
says 'main.ml:44 holds'
exits 0 "$CRIA" report a.ctf --focus nothing_like_it
grep -q 'matches no function' err
simulate few.ctf 1e-12 1
exits 0 "$CRIA" report few.ctf
says 'no samples'
says 'raise the rate'

# Pipes, gzip and cuts.
samples=$("$CRIA" report a.ctf --format folded | awk '{ sum += $NF } END { print sum }')
gzip -k a.ctf
holds "r['samples'] == $samples and not r['truncated']" a.ctf.gz
gzip <a.ctf | holds "r['samples'] == $samples" -
holds "r['samples'] == 2 * $samples" a.ctf <(cat a.ctf)
head -c 500000 a.ctf | holds "r['truncated'] and 0 < r['samples'] < $samples" -
head -c 200000 a.ctf.gz | holds "r['truncated'] and 0 < r['samples'] < $samples" -

# Names stay text, and the formats agree on the total.
simulate odd.ctf 1e-4 2 $'<a href="x">;\' \n\xff</script>'
for format in json folded pprof svg; do "$CRIA" report odd.ctf --format $format -o odd.$format; done
python3 "$TESTSUITE/formats.py" odd

# A failure leaves the output as it was.
: >empty.ctf
echo kept >report.txt
refuses 'empty.ctf: at byte 0: the file is empty' report a.ctf empty.ctf -o report.txt
[ "$(cat report.txt)" = kept ]
refuses 'not a memtrace trace' report report.txt
{ cat a.ctf; echo junk; } >damaged.ctf
refuses "at byte $(wc -c <a.ctf)" report damaged.ctf
refuses 'cannot read absent.ctf' report absent.ctf
refuses 'Is a directory' report .
refuses 'cannot write absent/out' report a.ctf -o absent/out
refuses 'No space left' report a.ctf -o /dev/full
refuses 'its own input' report a.ctf -o ./a.ctf
refuses "not 'xml'" report a.ctf --format xml
refuses "not 'soon'" report a.ctf --from soon
refuses 'earlier than --to' report a.ctf --from 2 --to 1
refuses 'no option --fast' report a.ctf --fast
refuses 'no trace' report

page=$(env -u BROWSER -u DISPLAY -u WAYLAND_DISPLAY TMPDIR="$PWD" "$CRIA" view a.ctf)
grep -q '<html' "$page"
[ "$(BROWSER="echo" "$CRIA" view a.ctf -o 'my page.html' | uniq -c | xargs)" = "2 $(pwd -P)/my page.html" ]
