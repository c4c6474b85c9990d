/** The meshes of a cell. In each, z points up or, on the gripper, toward the fingertips. */
import {
  BoxGeometry,
  type BufferGeometry,
  CylinderGeometry,
  Group,
  LatheGeometry,
  Mesh,
  MeshStandardMaterial,
  Vector2,
  Vector3,
} from "three";
import type { CellShape, CellSolid, Point } from "../../../core/cell.ts";

const paint = (color: number, roughness = 0.6): MeshStandardMaterial =>
  new MeshStandardMaterial({ color, roughness });

const PAINTS = {
  tube: paint(0xd5d9dd, 0.3),
  housing: paint(0x8b9299),
  cap: paint(0x7db4dc),
  gripper: paint(0x2b2f35),
  table: paint(0xb9b2a6, 0.9),
  lightCell: paint(0xeceff2, 0.9),
  darkCell: paint(0x9db0c2, 0.9),
  fixed: paint(0x4b535d),
  loose: paint(0xe69f00),
  white: paint(0xf7eedc),
  black: paint(0x26221f),
};

function mesh(geometry: BufferGeometry, material: MeshStandardMaterial, at?: Point): Mesh {
  const made = new Mesh(geometry, material);
  made.castShadow = made.receiveShadow = true;
  if (at) made.position.set(...at);
  return made;
}

const upright = (radiusM: number, heightM: number): BufferGeometry =>
  new CylinderGeometry(radiusM, radiusM, heightM, 28).rotateX(Math.PI / 2);

/** The cylinders bound a link with room to spare, so it is drawn a little thinner. */
const SLIMMER = 0.9;

/** A cylinder along the joint's own axis is a motor housing, which has a coloured cap. */
export function linkMesh(cylinders: CellShape["links"][number], isBase: boolean): Group {
  const link = new Group();
  for (const { fromM, toM, radiusM } of cylinders) {
    const [from, to] = [new Vector3(...fromM), new Vector3(...toM)];
    const [axis, lengthM] = [to.clone().sub(from).normalize(), to.distanceTo(from)];
    const isHousing = Math.abs(axis.z) > 0.9;
    const part = mesh(upright(SLIMMER * radiusM, lengthM), PAINTS[isHousing ? "housing" : "tube"]);
    part.position.lerpVectors(from, to, 0.5);
    part.quaternion.setFromUnitVectors(new Vector3(0, 0, 1), axis);
    for (const end of isHousing && !isBase ? [-1, 1] : [])
      part.add(
        mesh(upright(0.93 * radiusM, 0.016), PAINTS.cap, [0, 0, end * (lengthM / 2 - 0.006)]),
      );
    link.add(part);
  }
  return link;
}

export function gripperMesh({ body, fingers }: CellShape["tool"]): {
  readonly gripper: Group;
  readonly open: (gapM: number) => void;
} {
  const [thickM, palmM, lengthM] = [0.008, 0.7 * body[2], body[2] + fingers[2]];
  const pair = [-1, 1].map(() =>
    mesh(new BoxGeometry(thickM, 0.7 * fingers[1], lengthM - palmM), PAINTS.gripper),
  );
  const gripper = new Group().add(
    mesh(upright(0.45 * body[1], palmM / 2), PAINTS.gripper, [0, 0, palmM / 4]),
    mesh(new BoxGeometry(1.1 * fingers[0], 0.6 * body[1], palmM / 2), PAINTS.gripper, [
      0,
      0,
      0.75 * palmM,
    ]),
    ...pair,
  );
  const open = (gapM: number): void => {
    for (const [i, finger] of pair.entries())
      finger.position.set((i - 0.5) * (gapM + thickM), 0, (palmM + lengthM) / 2);
  };
  return { gripper, open };
}

/** In the table's own frame, which `local` takes a point of the base's frame to. */
export function tableMesh(
  lattices: CellShape["lattices"],
  local: (point: Vector3) => Vector3,
): Group {
  const cells = lattices.flatMap(({ rows, cols, originM, rowStepM, colStepM }) => {
    const [down, along] = [new Vector3(...rowStepM), new Vector3(...colStepM)];
    const tile = new BoxGeometry(0.97 * along.length(), 0.97 * down.length(), 0.002);
    return Array.from({ length: rows * cols }, (_, i) => {
      const [row, col] = [Math.floor(i / cols), i % cols];
      const at = new Vector3(...originM).addScaledVector(down, row).addScaledVector(along, col);
      const { x, y } = local(at);
      return mesh(tile, PAINTS[(row + col) % 2 ? "darkCell" : "lightCell"], [x, y, -0.001]);
    });
  });
  const places = [local(new Vector3()), ...cells.map(({ position }) => position)];
  const low = places.reduce((a, b) => a.min(b), new Vector3(Infinity, Infinity, 0));
  const high = places.reduce((a, b) => a.max(b), new Vector3(-Infinity, -Infinity, 0));
  const top = new BoxGeometry(high.x - low.x + 0.26, high.y - low.y + 0.26, 0.03);
  const centre: Point = [(low.x + high.x) / 2, (low.y + high.y) / 2, -0.016];
  return new Group().add(mesh(top, PAINTS.table, centre), ...cells);
}

/** Above a shared foot: a radius and a height for each turn of the lathe, as shares of the solid's. */
const FIGURES: Readonly<Record<string, readonly number[]>> = {
  pawn: [0.35, 0.55, 0.6, 0.6, 0.3, 0.65, 0.55, 0.78, 0.45, 0.93, 0, 1],
  rook: [0.55, 0.7, 0.8, 0.76, 0.8, 1, 0.55, 1, 0.55, 0.92, 0, 0.92],
  knight: [0.7, 0.45, 0.4, 0.65, 0.95, 0.72, 0.6, 0.92, 0, 1],
  bishop: [0.3, 0.58, 0.6, 0.62, 0.3, 0.66, 0.52, 0.78, 0.12, 0.95, 0, 1],
  queen: [0.3, 0.65, 0.6, 0.69, 0.35, 0.73, 0.72, 0.93, 0.2, 0.92, 0, 1],
  king: [0.35, 0.6, 0.65, 0.64, 0.4, 0.68, 0.6, 0.82, 0.12, 0.86, 0.35, 0.93, 0, 1],
};

/** Its name gives it a colour and a figure, where it holds words such as "white" and "rook". */
export function solidMesh({ name, shape, widthM, heightM, loose }: CellSolid): Mesh {
  const words = name.toLowerCase().split(/\W+/);
  const shade = (["white", "black"] as const).find((word) => words.includes(word));
  const material = PAINTS[shade ?? (loose ? "loose" : "fixed")];
  if (shape === "box") return mesh(new BoxGeometry(widthM, widthM, heightM), material);
  const figure = Object.entries(FIGURES).find(([word]) => words.includes(word))?.[1];
  if (!figure) return mesh(upright(widthM / 2, heightM), material);
  const shares = [0, 0, 1, 0, 1, 0.12, 0.55, 0.25, ...figure];
  const profile = shares.flatMap((radius, i) =>
    i % 2 ? [] : new Vector2((radius * widthM) / 2, ((shares[i + 1] ?? 0) - 0.5) * heightM),
  );
  return mesh(new LatheGeometry(profile, 20).rotateX(Math.PI / 2), material);
}
