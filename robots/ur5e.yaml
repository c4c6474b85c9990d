# A real UR5e behind Universal Robots' ROS 2 driver, with a Robotiq 2F-85.
# Copy it, enter your own hardware, and let `soda calibrate` fill in the table:
# see docs/real-arm.md. docs/arm.md explains each key.
name: ur5e
arm: ur5e
driver: ros2
calibration: # this arm's file from ur_calibration

ros:
  # url: ws://ADDRESS:9090 # with `driver: rosbridge`, which needs no ROS on this computer
  tfPrefix: ""
  mockHardware: false

gripper:
  # model: Hand-E # or 2F-140; the default is 2F-85
  port: /dev/ttyUSB0 # docs/grippers.md has the ways through the robot and through ROS
  openPosition: 160 # 0 is wide open; measure tool.openWidthM at this position
  speed: 64
  force: 32

homeRad: [-1.5708, -1.5708, 1.5708, -1.5708, -1.5708, 0]

grid:
  rows: 9
  cols: 9
  originM: [-0.24, 0.73, 0] # the centre of cell (0,0), on the table's surface
  rowStepM: [0, -0.06, 0]
  colStepM: [0.06, 0, 0]
  taught: false # an example: the arm will not move until `soda calibrate` has replaced it

tool:
  lengthM: 0.174 # flange to fingertips
  fingerLengthM: 0.037 # the narrow part, which may pass between obstacles
  openWidthM: 0.084 # across the outside of the open fingers

object: { widthM: 0.02, heightM: 0.02 }
obstacle: { widthM: 0.03, heightM: 0.041 }

heights: # of the fingertips above the table
  graspM: 0.007
  carryM: 0.027
  travelM: 0.1

limits:
  toolSpeedMPerS: 0.25
  jointSpeedRadPerS: 1
  jointAccelerationRadPerS2: 4
  gripperS: 0.5
