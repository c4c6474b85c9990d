"""What can be checked of the ROS launch file and docker/ without ROS's launcher or an engine."""

import os
import pty
import re
import runpy
import select
import shlex
import subprocess
import sys
from pathlib import Path
from unittest.mock import MagicMock

import pytest
import yaml

ROOT = Path(__file__).parents[2]


@pytest.fixture
def launch_file(monkeypatch):
    for name in (
        "ament_index_python.packages",
        "launch",
        "launch.actions",
        "launch.events.process",
        "launch.launch_description_sources",
    ):
        monkeypatch.setitem(sys.modules, name, MagicMock())
    monkeypatch.setenv("ROS_DISTRO", "jazzy")
    return runpy.run_path(ROOT / "launch/ur5e.launch.py")


@pytest.fixture
def driver_arguments(launch_file):
    return launch_file["driver_arguments"]


def test_the_driver_gets_the_robot_files_settings(driver_arguments, tmp_path):
    robot = tmp_path / "robot.yaml"
    robot.write_text("calibration: arm.yaml\nROS: {tf_prefix: left_, action: /jtc/follow}")
    assert driver_arguments(robot, "robot.example") == {
        "ur_type": "ur5e",
        "robot_ip": "robot.example",
        "launch_rviz": "false",
        "use_mock_hardware": "false",
        "tf_prefix": "left_",
        "initial_joint_controller": "jtc",
        "kinematics_params_file": str(tmp_path / "arm.yaml"),
    }
    with pytest.raises(ValueError, match="robot_ip"):
        driver_arguments(robot, "")


def test_the_arm_the_tool_port_and_the_default_controller(driver_arguments, tmp_path):
    robot = tmp_path / "robot.yaml"
    action = "scaled_joint_trajectory_controller/follow_joint_trajectory"
    robot.write_text(f"arm: UR10e\nros: {{action: {action}}}\ngripper: {{port: /tmp/ttyUR}}")
    arguments = driver_arguments(robot, "robot.example")
    assert "initial_joint_controller" not in arguments
    wanted = {"ur_type": "ur10e", "use_tool_communication": "true", "tool_voltage": "24"}
    assert wanted.items() <= arguments.items()


def test_on_a_real_arm_soda_starts_only_after_enter(launch_file):
    sys.modules["ament_index_python.packages"].get_package_share_directory.return_value = "/"
    given = {"robot": ROOT / "robots/ur5e.yaml", "robot_ip": "robot.example", "flags": "--help"}
    launch_file["start"](MagicMock(launch_configurations=given))
    command = launch_file["ExecuteProcess"].call_args.kwargs["cmd"]
    child, terminal = pty.fork()
    if child == 0:
        os.execvp(command[0], command)
    with os.fdopen(terminal, "r+b", buffering=0) as screen:
        assert b"press Enter" in screen.readline()
        assert not select.select([screen], [], [], 1.5)[0]
        screen.write(b"\n")
        assert any(b"Usage: soda maze" in line for line in screen)
    os.waitpid(child, 0)


@pytest.mark.parametrize(("status", "action"), [(0, "Shutdown"), (130, "Shutdown"), (1, "LogInfo")])
def test_a_fault_leaves_the_driver_running(launch_file, status, action):
    actions = launch_file["after_soda"](MagicMock(returncode=status), MagicMock(is_shutdown=False))
    assert actions == [launch_file[action].return_value]


def test_humble_has_its_own_name_for_mock_hardware(driver_arguments, monkeypatch):
    mock = ROOT / "robots/ur5e-mock.yaml"
    assert driver_arguments(mock, "")["use_mock_hardware"] == "true"
    monkeypatch.setenv("ROS_DISTRO", "humble")
    assert driver_arguments(mock, "")["use_fake_hardware"] == "true"


def test_compose_accepts_the_file_and_its_command_plans_a_trial(tmp_path):
    command = ["docker-compose", "-f", ROOT / "docker/compose.yaml", "--profile", "run", "config"]
    services = yaml.safe_load(subprocess.check_output(command))["services"]
    assert set(services) == {"mosquitto", "ursim", "driver", "soda"}
    line = services["soda"]["command"]
    words = shlex.split(line) if isinstance(line, str) else line
    flags = [word.replace("/opt/soda", str(ROOT)) for word in words[1 : words.index("--mqtt")]]
    soda = ["node", ROOT / "dist/cli/main.js", *flags, "--dry-run", "--out", tmp_path]
    assert "3 of 3 episodes" in subprocess.check_output(soda, text=True)


@pytest.mark.parametrize("name", ["Dockerfile", "Dockerfile.ros"])
def test_each_dockerfile_has_sound_shell_and_stages(name):
    text = (ROOT / "docker" / name).read_text().replace("\\\n", "")
    stages = re.findall(r"^FROM \S+ AS (\S+)", text, re.M)
    assert set(re.findall(r"--from=(\S+)", text)) <= set(stages)
    scripts = re.findall(r"^RUN (.*)", text, re.M)
    assert scripts
    subprocess.run(["bash", "-n"], input="\n".join(scripts), text=True, check=True)
