"""A stand-in for UR's ROS 2 driver, on rclpy, with the real one's awkward habits.

It takes JSON settings on standard input, one object a line, and prints what happens to it.
"""

import json
import math
import select
import sys
import time
from itertools import pairwise

import rclpy
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.task import Future
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64, String
from ur_dashboard_msgs.msg import RobotMode, SafetyMode

JOINTS = ["shoulder_pan", "shoulder_lift", "elbow", "wrist_1", "wrist_2", "wrist_3"]
COAST_S = 0.3  # how long the arm goes on moving after a cancel


def report(event, **fields):
    print(json.dumps({"event": event, **fields}), flush=True)


def seconds(duration):
    return duration.sec + duration.nanosec / 1e9


class Driver(Node):
    def __init__(self, settings):
        super().__init__("stand_in_driver")
        self.set = {"scaling": 100.0, "safety": 1, "robot": 7, "program": True} | settings
        self.names = [f"{self.set.get('prefix', '')}{joint}_joint" for joint in JOINTS]
        self.joints = self.set["joints"]
        self.goal = None
        self.sent = {"program": False}  # false is never sent at the start
        self.last = time.monotonic()
        self.coast_until = None
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        status = "io_and_status_controller"
        self.status = {
            key: (self.create_publisher(kind, f"{status}/{topic}", latched), kind, field)
            for key, kind, topic, field in [
                ("program", Bool, "robot_program_running", "data"),
                ("robot", RobotMode, "robot_mode", "mode"),
                ("safety", SafetyMode, "safety_mode", "mode"),
            ]
        }
        self.states = self.create_publisher(JointState, "joint_states", 10)
        topic = "speed_scaling_state_broadcaster/speed_scaling"
        self.scaling = self.create_publisher(Float64, topic, 10)
        self.create_subscription(
            String, "soda/steps", lambda step: report("step", step=json.loads(step.data)), 10
        )
        self.server = ActionServer(
            self,
            FollowJointTrajectory,
            f"{self.set.get('controller', 'scaled_joint_trajectory_controller')}"
            "/follow_joint_trajectory",
            self.execute,
            goal_callback=self.screen,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )
        self.create_timer(0.02, self.tick)

    def screen(self, goal):
        """Refuses what ros2_control's trajectory controller refuses."""
        if delay := self.set.get("slowAccept"):
            report("asked")
            time.sleep(delay)
        points = goal.trajectory.points
        times = [seconds(point.time_from_start) for point in points]
        arrays = [a for p in points for a in (p.positions, p.velocities, p.accelerations)]
        sound = (
            sorted(goal.trajectory.joint_names) == sorted(self.names)
            and points
            and all(len(a) == 6 and all(map(math.isfinite, a)) for a in arrays)
            and all(a < b for a, b in pairwise(times))
            and not any(points[-1].velocities)
            and seconds(goal.trajectory.header.stamp) == 0
        )
        if sound and self.set["program"] and not self.set.get("reject"):
            return GoalResponse.ACCEPT
        report("rejected")
        return GoalResponse.REJECT

    async def execute(self, handle):
        goal = handle.request
        order = [goal.trajectory.joint_names.index(name) for name in self.names]
        points = [
            (seconds(point.time_from_start), [point.positions[i] for i in order])
            for point in goal.trajectory.points
        ]
        report(
            "goal",
            seconds=points[-1][0],
            end=points[-1][1],
            overlaps=self.goal is not None or self.coast_until is not None,
            tolerance=[t.position for t in goal.goal_tolerance],
            lateness=seconds(goal.goal_time_tolerance),
        )
        self.points, self.clock_s = [(0, self.joints), *points], 0
        self.goal, self.done = handle, Future(executor=self.executor)
        return FollowJointTrajectory.Result(error_code=await self.done)

    def finish(self, how, code):
        getattr(self.goal, how)()
        report(how)
        self.goal = None
        self.done.set_result(code)

    def advance(self, elapsed):
        stopped = self.set["safety"] > 2 or self.set.get("stuck")
        self.clock_s += 0 if stopped else elapsed * self.set["scaling"] / 100
        self.joints = self.points[-1][1]
        for (t0, a), (t1, b) in pairwise(self.points):
            if t0 <= self.clock_s < t1:
                share = (self.clock_s - t0) / (t1 - t0)
                self.joints = [p + (q - p) * share for p, q in zip(a, b, strict=True)]

    def tick(self):
        if select.select([sys.stdin], [], [], 0)[0]:
            self.set |= json.loads(sys.stdin.readline() or sys.exit())
            self.joints = self.set.pop("moveTo", self.joints)
            report("set")
        elapsed, self.last = time.monotonic() - self.last, time.monotonic()
        if self.goal or self.coast_until:
            self.advance(elapsed)
        if self.coast_until and self.last > self.coast_until:
            self.coast_until = None
            report("still")
        if self.goal and self.goal.is_cancel_requested:
            self.coast_until = self.last + COAST_S
            self.finish("canceled", 0)  # the same code as success
        elif self.goal and not self.set["program"]:
            self.finish("abort", -1)
        elif self.goal and self.clock_s >= self.points[-1][0]:
            self.joints = [self.joints[0] + self.set.get("miss", 0), *self.joints[1:]]
            code = self.set.get("code", 0)
            self.finish("abort" if code else "succeed", code)

        for key, (publisher, kind, field) in self.status.items():
            if not self.set.get("mock") and self.sent.get(key) != self.set[key]:
                self.sent[key] = self.set[key]
                publisher.publish(kind(**{field: self.set[key]}))
        paused = self.set["safety"] > 2
        self.scaling.publish(Float64(data=0.0 if paused else float(self.set["scaling"])))
        # Another device shares the topic, and the arm's joints come in alphabetical order.
        self.states.publish(JointState(name=["finger_joint"], position=[0.0]))
        if not self.set.get("silent"):
            names, positions = zip(*sorted(zip(self.names, self.joints, strict=True)), strict=True)
            self.states.publish(JointState(name=names, position=[float(p) for p in positions]))


rclpy.init()
driver = Driver(json.loads(sys.argv[1]))
report("ready")
rclpy.spin(driver)
