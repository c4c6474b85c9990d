"""Starts Universal Robots' ROS 2 driver and SODA together, both from one robot file.

ros2 launch launch/ur5e.launch.py robot:=robot.yaml robot_ip:=ADDRESS flags:="--trials 3"
"""

import os
import re
import shlex
from pathlib import Path
from typing import Any

import yaml
from ament_index_python.packages import get_package_share_directory
from launch import LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    IncludeLaunchDescription,
    LogInfo,
    OpaqueFunction,
    Shutdown,
)
from launch.events.process import ProcessExited
from launch.launch_description_sources import PythonLaunchDescriptionSource

PACKAGE = Path(__file__).resolve().parents[1]
# In a robot file, this stands for whichever controller the driver starts by default.
DEFAULT_ACTION = "scaled_joint_trajectory_controller/follow_joint_trajectory"
TOOL_PORT = "/tmp/ttyUR"
# `ros2 launch` passes no input on, so the operator is heard through the terminal.
RUN = 'exec "$@" </dev/tty'
WAIT = (
    'echo "Power the arm on and play External Control on the pendant. Then press Enter here."'
    " && read -r _ </dev/tty && "
)
FINISHED = (0, 130, 143)


def folded(section: dict[str, Any] | None) -> dict[str, Any]:
    """SODA reads keys in any case, with or without separators."""
    return {re.sub("[-_ ]", "", key).lower(): value for key, value in (section or {}).items()}


def driver_arguments(robot_file: Path, robot_ip: str) -> dict[str, str]:
    robot = folded(yaml.safe_load(robot_file.read_text(encoding="utf-8-sig")))
    ros = folded(robot.get("ros"))
    if ros.get("namespace"):
        raise ValueError("with ros.namespace, start the driver yourself in that namespace")
    if ros.get("url"):
        raise ValueError("with rosbridge, start the driver and rosbridge_server yourself")
    is_mock = str(ros.get("mockhardware")).lower() in ("true", "yes", "on", "y", "1", "enabled")
    if not is_mock and not robot_ip:
        raise ValueError("a real arm needs robot_ip:=ADDRESS")
    is_humble = os.environ.get("ROS_DISTRO") == "humble"
    arguments = {
        "ur_type": str(robot.get("arm", "ur5e")).strip().lower(),
        "robot_ip": robot_ip or "127.0.0.1",
        "launch_rviz": "false",
        "use_fake_hardware" if is_humble else "use_mock_hardware": str(is_mock).lower(),
    }
    if ros.get("tfprefix"):
        arguments["tf_prefix"] = ros["tfprefix"]
    if ros.get("action") not in (None, DEFAULT_ACTION):
        arguments["initial_joint_controller"] = ros["action"].split("/")[-2]
    if robot.get("calibration"):
        arguments["kinematics_params_file"] = str(robot_file.parent / robot["calibration"])
    if folded(robot.get("gripper")).get("port") == TOOL_PORT:
        arguments |= {"use_tool_communication": "true", "tool_voltage": "24"}
    return arguments


def after_soda(event: ProcessExited, context: LaunchContext) -> list[Any]:
    """After a fault the driver stays up, so that the run can be resumed on the same connection."""
    if event.returncode in FINISHED or context.is_shutdown:
        return [Shutdown()]
    advice = "try `soda doctor` or `soda resume` in another terminal, or press Ctrl-C"
    return [LogInfo(msg=f"SODA has stopped, and the driver is still running: {advice}")]


def start(context: LaunchContext) -> list[Any]:
    given = context.launch_configurations
    robot_file = Path(given["robot"]).resolve()
    driver = Path(get_package_share_directory("ur_robot_driver"), "launch/ur_control.launch.py")
    soda = ["node", str(PACKAGE / "dist/cli/main.js"), "maze", "--robot", str(robot_file)]
    arguments = driver_arguments(robot_file, given["robot_ip"])
    is_mock = arguments.get("use_mock_hardware", arguments.get("use_fake_hardware")) == "true"
    script = RUN if is_mock else WAIT + RUN
    return [
        IncludeLaunchDescription(
            PythonLaunchDescriptionSource(str(driver)),
            launch_arguments=arguments.items(),
        ),
        ExecuteProcess(
            cmd=["sh", "-c", script, "soda", *soda, *shlex.split(given["flags"])],
            name="soda",
            output="screen",
            sigterm_timeout="12",
            on_exit=after_soda,
        ),
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("robot", default_value=str(PACKAGE / "robots/ur5e-mock.yaml")),
            DeclareLaunchArgument("robot_ip", default_value=""),
            DeclareLaunchArgument("flags", default_value="", description="for `soda maze`"),
            OpaqueFunction(function=start),
        ]
    )
