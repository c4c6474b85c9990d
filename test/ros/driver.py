"""A stand-in for UR's ROS 2 driver, on rclpy, with the real one's awkward habits.

It takes JSON settings on standard input, one object a line, and prints what happens to it.
"""

import json
import select
import sys
import time

import rclpy
from controller_manager_msgs.msg import ControllerState
from controller_manager_msgs.srv import ListControllers
from controllers import GripperController, Servo, TrajectoryController, report
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64, String
from ur_dashboard_msgs.msg import RobotMode, SafetyMode

JOINTS = ["shoulder_pan", "shoulder_lift", "elbow", "wrist_1", "wrist_2", "wrist_3"]
SCALED, PLAIN = "scaled_joint_trajectory_controller", "joint_trajectory_controller"
STATUS = [
    ("program", Bool, "robot_program_running", "data"),
    ("robot", RobotMode, "robot_mode", "mode"),
    ("safety", SafetyMode, "safety_mode", "mode"),
]
DEFAULTS = {
    "scaling": 100.0,
    "safety": 1,
    "robot": 7,
    "program": True,
    "lagS": 0.034,
    # As the driver loads them up to ROS 2 Kilted.
    "controllers": {PLAIN: "inactive", SCALED: "active"},
    "followsSlider": SCALED,
}


class Driver(Node):
    def __init__(self, settings):
        super().__init__("stand_in_driver", namespace=settings.get("namespace", ""))
        self.set = DEFAULTS | settings
        self.names = [f"{self.set.get('prefix', '')}{joint}_joint" for joint in JOINTS]
        self.servo = Servo(self.set["joints"])
        self.controllers = [TrajectoryController(self, name) for name in self.set["controllers"]]
        self.gripper = "fingersStopAt" in self.set and GripperController(self)
        self.status = {}
        self.sent = {"program": False}  # false is never sent at the start
        self.last = time.monotonic()
        self.states = self.create_publisher(JointState, "joint_states", 10)
        topic = "speed_scaling_state_broadcaster/speed_scaling"
        self.scaling = self.create_publisher(Float64, topic, 10)
        self.create_subscription(
            String, "soda/steps", lambda step: report("step", step=json.loads(step.data)), 10
        )
        if not self.set.get("noManager"):
            self.create_service(
                ListControllers, "controller_manager/list_controllers", self.listing
            )
        self.create_timer(0.02, self.tick)

    def state_of(self, name):
        """The driver deactivates the motion controller while External Control is stopped."""
        state = self.set["controllers"].get(name, "inactive")
        return state if self.set["program"] else "inactive"

    def listing(self, _, response):
        for name in self.set["controllers"]:
            reads = [f"{joint}/position" for joint in self.names]
            reads += ["speed_scaling/speed_scaling_factor"] * (name == self.set["followsSlider"])
            response.controller.append(
                ControllerState(
                    name=name, state=self.state_of(name), required_state_interfaces=reads
                )
            )
        return response

    def publish_status(self):
        for key, kind, topic, field in STATUS:
            if key not in self.status:
                latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
                name = f"io_and_status_controller/{topic}"
                self.status[key] = self.create_publisher(kind, name, latched)
            if self.sent.get(key) != self.set[key]:
                self.sent[key] = self.set[key]
                self.status[key].publish(kind(**{field: self.set[key]}))

    def tick(self):
        if select.select([sys.stdin], [], [], 0)[0]:
            self.set |= json.loads(sys.stdin.readline() or sys.exit())
            if "moveTo" in self.set:
                self.servo = Servo(self.set.pop("moveTo"))
            report("set")
        elapsed, self.last = time.monotonic() - self.last, time.monotonic()
        scaling = 0.0 if self.set["safety"] > 2 else float(self.set["scaling"])
        for controller in self.controllers:
            controller.update(elapsed, scaling / 100)
        if not self.set.get("mock"):
            self.publish_status()
        self.scaling.publish(Float64(data=scaling))
        # Another device shares the topic, and the arm's joints come in alphabetical order.
        fingers = self.gripper.update(elapsed) if self.gripper else 0.0
        if not self.set.get("fingersSilent"):
            self.states.publish(JointState(name=[GripperController.JOINT], position=[fingers]))
        if not self.set.get("silent"):
            joints = sorted(zip(self.names, map(float, self.servo.joints), strict=True))
            names, positions = zip(*joints, strict=True)
            self.states.publish(JointState(name=names, position=positions))


rclpy.init()
driver = Driver(json.loads(sys.argv[1]))
report("ready")
rclpy.spin(driver)
