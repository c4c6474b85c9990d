import { InputError } from "../../core/errors.ts";
import type { Gripper } from "../rig.ts";
import { GripperCommand, type RosGraph } from "./gripper-command.ts";
import { openSerialPort, openToolPort } from "./modbus.ts";
import { modelOf } from "./models.ts";
import { Robotiq } from "./robotiq.ts";
import type { GripperSettings } from "./settings.ts";
import { openUrcap } from "./urcap.ts";

export interface RealGripper extends Gripper {
  /** Its port, address or action. */
  readonly place: string;
  problem(): string | undefined;
  reset?(): Promise<void>;
  close(): Promise<void>;
}

/** Nothing moves. Only a gripper behind an action needs `graph`. */
export async function openGripper(
  settings: GripperSettings,
  graph?: RosGraph,
): Promise<RealGripper> {
  const { port, toolPort, urcap, action } = settings;
  const model = modelOf(settings);
  if (port) return Robotiq.open(await openSerialPort(port, model), settings);
  if (toolPort) return Robotiq.open(await openToolPort(toolPort, model), settings);
  if (urcap) return Robotiq.open(await openUrcap(urcap), settings);
  if (action && graph) return GripperCommand.open(action, settings, graph);
  throw new InputError("the gripper's action needs a connection to ROS");
}
