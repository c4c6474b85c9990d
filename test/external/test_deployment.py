"""What can be checked of the ROS launch file and docker/ without ROS's launcher or an engine."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path
from unittest.mock import MagicMock

import pytest
import yaml

ROOT = Path(__file__).parents[2]


@pytest.fixture
def driver_arguments(monkeypatch):
    for name in (
        "ament_index_python.packages",
        "launch",
        "launch.actions",
        "launch.launch_description_sources",
    ):
        monkeypatch.setitem(sys.modules, name, MagicMock())
    monkeypatch.setenv("ROS_DISTRO", "jazzy")
    return runpy.run_path(ROOT / "launch/ur5e.launch.py")["driver_arguments"]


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
