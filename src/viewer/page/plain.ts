/** The page of runs with no arm, which is spared three.js. */

import { flatCell } from "./cell/flat.ts";
import { showPage } from "./main.ts";

showPage(flatCell);
