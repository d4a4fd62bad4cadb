# At exit, lost blocks are told from reachable ones, whose holders are named.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
holders='{s["function"]: s["retained_by"][0] for s in r["user_sites"] if s["live_at_end_bytes"] > 3e6}'
expected='{"in_global": "cache", "behind_large_block": "table", "in_waiting_thread": "a thread\x27s stack",
  "in_mapping": "mapped or thread-local memory", "lost_by_thread": "nothing (lost)",
  "lost_by_main": "nothing (lost)", "lost_with_owner": "nothing (lost)", "by_last_word": "last_link"}'

for level in -O0 -O2; do
  cc -D_GNU_SOURCE $level -g -pthread -fno-ipa-icf "$TESTSUITE/native/holders.c" -o holders
  for ending in '' exit quick; do
    exits 0 "$CRIA" profile --rate 2e-3 -o t.ctf -- ./holders ${ending:+"$ending"}
    holds "$holders == $expected and near(r['lost_bytes'], 15.6e6)
      and near(r['reachable_at_exit_bytes'], 27e6) or print($holders)" t.ctf
  done
done
says 'Loses most: holders.c'
exits 0 "$CRIA" profile --rate 2e-3 -o t.ctf -- ./holders coroutine
holds "${holders}['under_coroutine'] != 'nothing (lost)'" t.ctf

# SIGINT and SIGTERM end a trace as an exit does, and the program dies of them.
was_searched="not r['truncated'] and ${holders}['in_global'] == 'cache' and r['lost_bytes'] > 4e6"
exits 130 "$CRIA" profile --rate 2e-3 -o t.ctf -- ./holders interrupt
holds "$was_searched" t.ctf
"$CRIA" profile --rate 2e-3 -o t.ctf -- ./holders readyXXXXXX >out 2>err &
until compgen -G 'ready*' >/dev/null; do sleep 0.05; done
kill -TERM $!
exits 143 wait $!
holds "$was_searched" t.ctf

# In a namespace of its own, a process has other ids. Not every system lets a user make one.
if unshare --user --pid --fork true 2>/dev/null; then
  exits 0 "$CRIA" profile --follow --rate 2e-3 -o t.ctf -- unshare --user --pid --fork ./holders
  holds "$was_searched" t.ctf t.ctf.*
fi
