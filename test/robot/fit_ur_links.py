"""Fits cylinders around the meshes of Universal Robots' description package.

    python test/robot/fit_ur_links.py Universal_Robots_ROS2_Description >src/robot/ur/cylinders.ts

It needs numpy, trimesh, pycollada, Pillow and PyYAML; run `npm run format` afterwards. A link's
cylinders hold its vertices and 100,000 seeded points of its surface, with 1 mm to spare. It reads
the visual meshes, since the e-Series' collision meshes are convex hulls far wider than the arm.
"""

import sys
from functools import cache
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import trimesh
import yaml
from trimesh.transformations import euler_matrix

X, Y, Z = range(3)
MODELS = ["ur3", "ur5", "ur10", "ur3e", "ur5e", "ur10e", "ur16e", "ur20", "ur30"]
HALF = np.pi / 2
# Each mesh's roll, pitch and yaw in its link's frame, from urdf/ur_macro.xacro.
TURNS = {
    "base": (0, 0, np.pi),
    "shoulder": (0, 0, np.pi),
    "upper_arm": (HALF, 0, -HALF),
    "forearm": (HALF, 0, -HALF),
    "wrist_1": (HALF, 0, 0),
    "wrist_2": (0, 0, 0),
    "wrist_3": (HALF, 0, 0),
}


def surface_mm(package, model, link):
    def read(name):
        return yaml.safe_load((package / "config" / model / f"{name}_parameters.yaml").read_text())

    files, offsets = read("visual")["mesh_files"][link], read("physical")["offsets"]
    along_z = {"upper_arm": offsets["shoulder_offset"], "forearm": offsets["elbow_offset"]}
    mesh = trimesh.load(package / files["visual"]["mesh"]["path"], force="mesh")
    mesh.apply_transform(euler_matrix(*TURNS[link]))
    mesh.apply_translation([0, 0, along_z.get(link, files.get("visual_offset", 0))])
    return 1000 * np.vstack(
        [mesh.vertices, trimesh.sample.sample_surface(mesh, 100_000, seed=0)[0]]
    )


def cylinder(points, axis):
    """Its two ends and its radius, in whole millimetres."""
    low, high = points.min(0), points.max(0)
    ends = np.array([(low + high) / 2] * 2).round()
    radius = np.linalg.norm(np.delete(points - ends[0], axis, 1), axis=1).max()
    ends[:, axis] = np.floor(low[axis] - 1), np.ceil(high[axis] + 1)
    return [*map(int, ends.flat), int(np.ceil(radius + 1))]


def volume(cylinders):
    return sum(c[6] ** 2 * np.linalg.norm(np.subtract(c[:3], c[3:6])) for c in cylinders)


def housing(points, centre_x, across):
    """Which points lie in the round housing about a joint's axis, as wide as the link is across."""
    return np.hypot(points[:, X] - centre_x, points[:, Y]) <= np.abs(points[:, across]).max() + 1


def long_link(points, length_mm):
    """Two housings, and between them a tube in three lengths."""
    is_near = points[:, X] > length_mm / 2
    solids, left = [], []
    for half, centre_x in ((points[is_near], 0), (points[~is_near], length_mm)):
        inside = housing(half, centre_x, Y) | (half[:, X] > 0) | (half[:, X] < length_mm)
        solids.append(cylinder(half[inside], Z))
        left.append(half[~inside])
    tube = np.vstack(left)

    @cache
    def between(start, end):
        return cylinder(tube[(tube[:, X] >= start) & (tube[:, X] <= end)], X)

    low, high = tube[:, X].min(), tube[:, X].max()
    shares = (high - low) * np.arange(0.15, 0.45, 0.05)
    cuts = [(low, low + far, high - near, high) for far, near in product(shares, shares)]
    return solids + min(([between(*pair) for pair in pairwise(cut)] for cut in cuts), key=volume)


def fit(package, model, link):
    points = surface_mm(package, model, link)
    if link in ("base", "wrist_3"):
        return [cylinder(points, Z)]
    if link in ("upper_arm", "forearm"):
        origins = yaml.safe_load(
            (package / "config" / model / "default_kinematics.yaml").read_text()
        )
        following = "forearm" if link == "upper_arm" else "wrist_1"
        return long_link(points, 1000 * origins["kinematics"][following]["x"])
    inside = housing(points, 0, X)
    return [cylinder(points[inside], Z), cylinder(points[~inside], Y)]


def main(package):
    print("// Written by test/robot/fit_ur_links.py.\n")
    print("/** Each link's cylinders in mm: one end, the other, the radius. */")
    print("// biome-ignore format: a link to a line")
    print("export const CYLINDERS_MM = {")
    for model in MODELS:
        print(
            f"  {model}: [",
            *(f"    {fit(package, model, link)}," for link in TURNS),
            "  ],",
            sep="\n",
        )
    print("};")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
