# Written by soda calibrate. docs/arm.md explains each key.
name: ur5e-sim
arm: ur5e
driver: sim
homeRad:
  - -1.84631
  - -1.604923
  - 1.778285
  - -1.744158
  - -1.570796
  - -0.275513
grid:
  rows: 9
  cols: 9
  originM:
    - -0.24
    - 0.73
    - 0
  rowStepM:
    - 0
    - -0.06
    - 0
  colStepM:
    - 0.06
    - 0
    - 0
  taught: true
tool:
  lengthM: 0.17
  fingerLengthM: 0.045
  openWidthM: 0.06
object:
  widthM: 0.02
  heightM: 0.02
obstacle:
  widthM: 0.05
  heightM: 0.045
heights:
  graspM: 0.007
  carryM: 0.027
  travelM: 0.1
limits:
  toolSpeedMPerS: 0.25
  jointSpeedRadPerS: 1
  jointAccelerationRadPerS2: 4
  gripperS: 0.5
