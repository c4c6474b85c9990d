import { flatCell } from "./cell/flat.ts";
import { solidCell } from "./cell/solid.ts";
import { showPage } from "./main.ts";

showPage((shape) => solidCell(shape) ?? flatCell(shape));
