# The viewer, in a real browser.
if ! command -v "${CHROMIUM:-chromium}" >/dev/null || [ ! -d "$TESTSUITE/../node_modules/playwright-core" ]; then
  echo "it needs Chromium and 'npm ci', which './bootstrap check' provides"
  exit 77
fi
node --test --test-reporter=spec "$TESTSUITE"/viewer/{words,viewer}.test.js
