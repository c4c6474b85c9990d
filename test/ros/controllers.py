"""The stand-in driver's controllers, which behave as ros2_controllers' do."""

import json
import math
import time
from itertools import pairwise

from control_msgs.action import FollowJointTrajectory, GripperCommand
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

Result = FollowJointTrajectory.Result
UR_PATH_TOLERANCE, UR_GOAL_TOLERANCE = 0.2, 0.1
FEEDBACK_S = 0.05


def report(event, **fields):
    print(json.dumps({"event": event, **fields}), flush=True)


def seconds(duration):
    return duration.sec + duration.nanosec / 1e9


def joints_at(points, when):
    """`points` are (time, joints), from no later than `when`."""
    for (t0, a), (t1, b) in pairwise(points):
        if t0 <= when < t1:
            return [p + (q - p) * (when - t0) / (t1 - t0) for p, q in zip(a, b, strict=True)]
    return points[-1][1]


class Servo:
    """Joints that do what they were commanded a lag ago."""

    def __init__(self, joints):
        self.joints = joints
        self.commands = [(-1, joints), (0, joints)]

    def follow(self, command, elapsed, lag_s):
        now = self.commands[-1][0] + elapsed
        self.commands = [*self.commands[-60:], (now, command)]
        self.joints = joints_at(self.commands, now - lag_s)


class Controller:
    def __init__(self, driver, kind, name, **callbacks):
        self.driver = driver
        self.goal = None
        group = ReentrantCallbackGroup()
        self.server = ActionServer(driver, kind, name, self.run, callback_group=group, **callbacks)

    async def run(self, handle):
        self.begin(handle.request)
        self.goal, self.done = handle, Future(executor=self.driver.executor)
        return await self.done

    def finish(self, how, result):
        getattr(self.goal, how)()
        self.goal = None
        self.done.set_result(result)


class TrajectoryController(Controller):
    """It serves its action even while inactive."""

    def __init__(self, driver, name):
        super().__init__(
            driver,
            FollowJointTrajectory,
            f"{name}/follow_joint_trajectory",
            goal_callback=self.screen,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )
        self.name = name
        self.hold = None  # the last command, until the arm has come to it
        self.brake_s = 0
        self.is_stopping = False

    def screen(self, goal):
        settings = self.driver.set
        if delay := settings.get("slowAccept"):
            report("asked")
            time.sleep(delay)
        points = goal.trajectory.points
        times = [seconds(point.time_from_start) for point in points]
        arrays = [a for p in points for a in (p.positions, p.velocities, p.accelerations)]
        sound = (
            sorted(goal.trajectory.joint_names) == sorted(self.driver.names)
            and points
            and all(len(a) == 6 and all(map(math.isfinite, a)) for a in arrays)
            and all(a < b for a, b in pairwise(times))
            and not any(points[-1].velocities)
            and seconds(goal.trajectory.header.stamp) == 0
        )
        if sound and self.driver.state_of(self.name) == "active":
            return GoalResponse.ACCEPT
        report("rejected")
        return GoalResponse.REJECT

    def tolerances(self, given, default):
        """0 keeps the default, and -1 lifts the limit."""
        named = {t.name: math.inf if t.position == -1 else t.position for t in given}
        is_lax = self.driver.set.get("lax")
        return [(not is_lax and named.get(name)) or default for name in self.driver.names]

    def begin(self, goal):
        order = [goal.trajectory.joint_names.index(name) for name in self.driver.names]
        self.points = [(0, self.driver.servo.joints)] + [
            (seconds(point.time_from_start), [point.positions[i] for i in order])
            for point in goal.trajectory.points
        ]
        self.path_tolerance = self.tolerances(goal.path_tolerance, UR_PATH_TOLERANCE)
        self.goal_tolerance = self.tolerances(goal.goal_tolerance, UR_GOAL_TOLERANCE)
        self.lateness_s = seconds(goal.goal_time_tolerance) or math.inf
        self.clock_s = self.unreported_s = 0
        report(
            "goal",
            controller=self.name,
            seconds=self.points[-1][0],
            end=self.points[-1][1],
            overlaps=self.goal is not None or self.is_stopping,
            tolerance=self.goal_tolerance,
            lateness=seconds(goal.goal_time_tolerance),
        )

    def end(self, how, code):
        """But for success, it holds the arm where it was measured."""
        self.hold = self.points[-1][1] if how == "succeed" else self.driver.servo.joints
        self.finish(how, Result(error_code=code))
        report(how)

    def update(self, elapsed, scaling):
        settings, servo = self.driver.set, self.driver.servo
        if self.goal and self.driver.state_of(self.name) != "active":
            if not settings.get("mute"):
                self.end("abort", Result.INVALID_GOAL)
            return
        if self.goal and self.goal.is_cancel_requested:
            self.end("canceled", Result.SUCCESSFUL)
            # A controller with `decelerate_on_cancel` goes on for a while.
            self.is_stopping, self.brake_s = True, settings.get("brakeS", 0)
        if self.goal or self.brake_s > 0:
            self.brake_s -= elapsed
            self.clock_s += 0 if settings.get("stuck") else elapsed * scaling
            command = joints_at(self.points, self.clock_s)
            self.hold = None if self.goal else command
            reached = [command[0] + settings.get("miss", 0), *command[1:]]
            servo.follow(
                servo.joints if settings.get("held") else reached, elapsed, settings["lagS"]
            )
            if self.goal:
                self.judge(command, elapsed)
        elif self.hold and not settings.get("miss"):
            servo.follow(self.hold, elapsed, settings["lagS"])
            if all(joints == self.hold for _, joints in servo.commands[-4:]):
                if self.is_stopping:
                    report("still")
                self.hold, self.is_stopping = None, False

    def judge(self, command, elapsed):
        def is_within(tolerances):
            rows = zip(command, self.driver.servo.joints, tolerances, strict=True)
            return all(abs(wanted - actual) <= limit for wanted, actual, limit in rows)

        overdue_s = self.clock_s - self.points[-1][0]
        self.unreported_s += elapsed
        if overdue_s < 0 and not is_within(self.path_tolerance):
            self.end("abort", Result.PATH_TOLERANCE_VIOLATED)
        elif overdue_s >= 0 and is_within(self.goal_tolerance):
            self.end("succeed", Result.SUCCESSFUL)
        elif overdue_s > self.lateness_s:
            self.end("abort", Result.GOAL_TOLERANCE_VIOLATED)
        elif self.unreported_s > FEEDBACK_S:
            self.unreported_s = 0
            self.goal.publish_feedback(FollowJointTrajectory.Feedback())


class GripperController(Controller):
    """A 2F-85 whose fingers meet an object at `fingersStopAt`. It gives no feedback."""

    JOINT = "robotiq_85_left_knuckle_joint"
    RAD_PER_S, GOAL_TOLERANCE, STALL_S = 3, 0.01, 0.05

    def __init__(self, driver):
        super().__init__(driver, GripperCommand, "robotiq_gripper_controller/gripper_cmd")
        self.position = self.target = self.still_s = self.wait_s = 0.0

    def begin(self, goal):
        self.target, self.still_s = goal.command.position, 0
        self.wait_s = 0.1  # the driver's round trip, which can pass for a stall
        report("grip", position=self.target, effort=goal.command.max_effort)

    def update(self, elapsed):
        before, reach = self.position, self.RAD_PER_S * elapsed
        self.wait_s -= elapsed
        if self.wait_s < 0:
            limit = min(self.target, self.driver.set["fingersStopAt"])
            self.position += max(-reach, min(reach, limit - before))
        self.still_s = self.still_s + elapsed if self.position == before else 0
        reached = abs(self.target - self.position) < self.GOAL_TOLERANCE
        if self.goal and (reached or self.still_s > self.STALL_S):
            result = GripperCommand.Result(
                position=self.position, reached_goal=reached, stalled=not reached
            )
            self.finish("succeed" if reached else "abort", result)
        return self.position
