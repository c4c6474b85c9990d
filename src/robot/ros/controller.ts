/** Which trajectory controller takes the goals, and whether it can. */
import { DEFAULT_ACTION, type RosSettings } from "./settings.ts";

/** Part of `controller_manager_msgs/ControllerState`. */
export interface ControllerState {
  readonly name: string;
  readonly state: string;
  readonly required_state_interfaces: readonly string[];
}

export interface Controller {
  readonly action: string;
  /** Undefined if no controller manager lists it. */
  readonly listed?: { readonly state: string; readonly followsSlider: boolean };
  readonly problem?: string;
}

/** From ROS 2 Lyrical, UR's driver has no scaled controller, and this one follows the slider. */
const PLAIN = "joint_trajectory_controller";

/** The manager's service, which stands beside the controller that serves `action`. */
export function listingServiceOf(action: string): string {
  return [...action.split("/").slice(0, -2), "controller_manager/list_controllers"].join("/");
}

/** A controller serves its action even while inactive, so only the manager's list tells. */
export function chooseController(
  { action, mockHardware }: RosSettings,
  loaded: readonly ControllerState[],
): Controller {
  const named = loaded.find(({ name }) => name === action.split("/").at(-2));
  const mayChoose = action === DEFAULT_ACTION;
  const chosen = named ?? loaded.find(({ name }) => mayChoose && name === PLAIN);
  if (!chosen) return { action };
  const { name, state } = chosen;
  const followsSlider = chosen.required_state_interfaces.some((wanted) =>
    wanted.includes("speed_scaling"),
  );
  const controller = {
    action: named ? action : `${name}/follow_joint_trajectory`,
    listed: { state, followsSlider },
  };
  if (state !== "active") {
    const rivals = loaded
      .filter((other) => other.state === "active" && other.name.endsWith("trajectory_controller"))
      .map((other) => ` --deactivate ${other.name}`);
    const command = `ros2 control switch_controllers --activate ${name}${rivals.join("")}`;
    return { ...controller, problem: `the controller ${name} is ${state}; run \`${command}\`` };
  }
  if (named || followsSlider || mockHardware) return controller;
  return {
    ...controller,
    problem: `the only trajectory controller, ${name}, does not follow the speed slider; load the scaled one, or set ros.action to ${controller.action} to use it anyway`,
  };
}
