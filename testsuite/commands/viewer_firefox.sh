# A smoke test of the viewer in a second browser: every view draws, with the report's figures.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
if ! command -v firefox-esr >/dev/null; then
  echo "it needs firefox-esr, which './bootstrap check' provides"
  exit 77
fi
simulate a.ctf 1e-5 1
"$CRIA" report a.ctf --format html -o a.html
{ echo '<script type="module">'; cat "$TESTSUITE/viewer/smoke.js"; echo '</script>'; } >>a.html
mkdir profile
cat >profile/user.js <<'JS'
user_pref("browser.dom.window.dump.enabled", true);
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
JS
# Taking a screenshot makes it load the page and then exit.
HOME=$PWD exits 0 firefox-esr --headless --no-remote --profile profile --screenshot "$PWD/a.png" "file://$PWD/a.html"
says 'drawn: #findings #amounts .flame .files #held #histograms .empty #details.'
holds "r['live_at_end_bytes'] == $(sed -n 's/^at 0.42: //p' out)" a.ctf --at 0.42
