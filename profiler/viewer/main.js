// Shows whichever kind of data the page holds.
import { censusPage } from "./census.js";
import { preparePage } from "./data.js";
import { showPage } from "./frame.js";
import { profilePage } from "./profile.js";

const embedded = JSON.parse(document.getElementById("data")?.textContent ?? "");
if (embedded.census) showPage(censusPage(embedded), "heap census");
else showPage(profilePage(preparePage(embedded)), "memory profile");
