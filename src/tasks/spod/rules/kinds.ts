import type { Kind } from "./kind.ts";
import { relativeDirection, spatialRelations } from "./kinds/compass.ts";
import { objectDistance } from "./kinds/distance.ts";
import { doorRotation, doorRotations } from "./kinds/doors.ts";
import { doublePoint, multiPoint } from "./kinds/geography.ts";
import { shortestPath } from "./kinds/graph.ts";
import { packingShapes } from "./kinds/packing.ts";
import { mentalRotation } from "./kinds/rotation.ts";
import { coordinateMoves } from "./kinds/screen.ts";
import { memoryPath } from "./kinds/walk.ts";
import type { SpodCategory } from "./names.ts";

export const KINDS: Readonly<Record<SpodCategory, Kind<unknown, unknown>>> = {
  OLD: objectDistance,
  SP: shortestPath,
  RD: relativeDirection,
  MP: memoryPath,
  PS: packingShapes,
  MR: mentalRotation,
  MPR: multiPoint,
  DPR: doublePoint,
  DR: doorRotation,
  DRM: doorRotations,
  SRM: spatialRelations,
  MRM: mentalRotation,
  CMM: coordinateMoves,
};
