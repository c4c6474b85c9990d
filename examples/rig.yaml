# The sample table, on the rig of rig.js. docs/arm.md explains each key.
name: recorder
arm: ur5e
driver: recorder
options: { file: motions.csv }
homeRad: [-1.5708, -1.5708, 1.5708, -1.5708, -1.5708, 0]

grid:
  rows: 9
  cols: 9
  originM: [-0.24, 0.73, 0] # the centre of cell (0,0), on the table's surface
  rowStepM: [0, -0.06, 0]
  colStepM: [0.06, 0, 0]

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
