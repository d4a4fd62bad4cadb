// The viewer's style sheet, and its modules joined into one script. config/embed-viewer defines
// them at build time.
#pragma once

extern const unsigned char viewer_style[], viewer_script[]; // each ends in a NUL
