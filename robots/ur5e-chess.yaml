# A UR5e at a chessboard, in MuJoCo. Positions are in the arm's `base` frame.
# docs/chess-arm.md explains the board, the tray and the pieces, and docs/arm.md the other keys.
name: ur5e-chess
arm: ur5e
driver: mujoco
homeRad: [-1.5708, -1.5708, 1.5708, -1.5708, -1.5708, 0]

board:
  originM: [-0.28, 0.7, 0] # the centre of a8, on the board's surface
  rowStepM: [0, -0.05, 0] # from a8 to a7
  colStepM: [0.05, 0, 0] # from a8 to b8

tray: # for captured and spare pieces, level with the board
  rows: 8
  cols: 4
  originM: [0.12, 0.7, 0]
  rowStepM: [0, -0.05, 0]
  colStepM: [0.05, 0, 0]
  spares: Qq # as in a FEN: a white queen and a black one

pieces:
  king: { widthM: 0.028, heightM: 0.075, massKg: 0.04 }
  queen: { widthM: 0.028, heightM: 0.066, massKg: 0.035 }
  bishop: { widthM: 0.025, heightM: 0.056, massKg: 0.025 }
  knight: { widthM: 0.025, heightM: 0.05, massKg: 0.025 }
  rook: { widthM: 0.025, heightM: 0.044, massKg: 0.025 }
  pawn: { widthM: 0.022, heightM: 0.038, massKg: 0.015 }

tool: # a gripper with long, slim fingers, which reach down between the pieces
  lengthM: 0.21 # flange to fingertips
  fingerLengthM: 0.07 # the narrow part, which may pass between pieces
  openWidthM: 0.056 # across the outside of the open fingers

heights: # of the fingertips above the board
  graspM: 0.012
  travelM: 0.095

limits:
  toolSpeedMPerS: 0.25
  jointSpeedRadPerS: 1
  jointAccelerationRadPerS2: 4
  gripperS: 0.5

physics:
  openGapM: 0.04 # between the open fingers
  gripForceN: 20
