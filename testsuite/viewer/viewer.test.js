// The tests that need Chromium. They are one file to Node, so that they share the browser.
import "./basics.js";
import "./answers.js";
import "./controls.js";
import "./agreement.js";
import "./census.js";
