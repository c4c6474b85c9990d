/** The cell in 3D. It is drawn only when it changes or is turned. */
import {
  Box3,
  BufferGeometry,
  DirectionalLight,
  HemisphereLight,
  Line,
  LineBasicMaterial,
  Matrix4,
  type Mesh,
  PerspectiveCamera,
  Scene,
  Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { CellShape, CellSolid } from "../../../core/cell.ts";
import { html } from "../dom.ts";
import { gripperMesh, linkMesh, solidMesh, tableMesh } from "./parts.ts";
import { type CellView, linkFrames, tipOf } from "./pose.ts";

/** Of the open fingers' outer width. */
const OPEN_GAP = 0.6;

function lights(): [HemisphereLight, DirectionalLight] {
  const [sky, sun] = [
    new HemisphereLight(0xffffff, 0x60656c, 1.7),
    new DirectionalLight(0xffffff, 1.7),
  ];
  sky.position.set(0, 0, 1);
  sun.position.set(0.5, -0.7, 3);
  sun.castShadow = true;
  sun.shadow.mapSize.set(1024, 1024);
  sun.shadow.normalBias = 0.006;
  Object.assign(sun.shadow.camera, { left: -1.2, right: 1.2, top: 1.2, bottom: -1.2, far: 6 });
  return [sky, sun];
}

/** Undefined where the browser has no WebGL. */
export function solidCell(shape: CellShape): CellView | undefined {
  const label = "The robot cell. Drag to turn it, and scroll to zoom.";
  const canvas = html("canvas", { class: "cell", role: "img", "aria-label": label, title: label });
  const context = canvas.getContext("webgl2", { antialias: true, alpha: true });
  if (!context) return undefined;
  const renderer = new WebGLRenderer({ canvas, context, alpha: true });
  renderer.shadowMap.enabled = true;

  const { x, y, z, position } = shape.table;
  const tableFrame = new Matrix4()
    .makeBasis(new Vector3(...x), new Vector3(...y), new Vector3(...z))
    .setPosition(...position);
  const toTable = tableFrame.clone().invert();
  const table = tableMesh(shape.lattices, (point) => point.applyMatrix4(toTable));
  table.applyMatrix4(tableFrame);
  const links = shape.links.map((cylinders, i) => linkMesh(cylinders, i === 0));
  const { gripper, open } = gripperMesh(shape.tool);
  links.at(-1)?.add(gripper);
  const trace = new Line(new BufferGeometry(), new LineBasicMaterial({ color: 0xd55e00 }));
  const scene = new Scene().add(table, trace, ...links, ...lights());
  const meshes = new Map<string, Mesh>();

  // From beside the table and a little beyond it, where the arm hides the least.
  const bounds = new Box3().setFromObject(table);
  const spanM = bounds.getSize(new Vector3()).length();
  const camera = new PerspectiveCamera(36, 4 / 3, 0.02, 30);
  camera.up.set(...z);
  const controls = new OrbitControls(camera, canvas);
  const outward = bounds.getCenter(controls.target).clone().projectOnPlane(camera.up).normalize();
  controls.target.addScaledVector(camera.up, 0.18 * spanM);
  camera.position
    .crossVectors(outward, camera.up)
    .addScaledVector(outward, 0.6)
    .addScaledVector(camera.up, 0.62)
    .setLength(1.36 * spanM)
    .add(controls.target);
  controls.update();
  const render = (): void => renderer.render(scene, camera);
  controls.addEventListener("change", render);
  new ResizeObserver(() => {
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    if (width === 0) return;
    renderer.setSize(width, Math.round(width / camera.aspect), false);
    render();
  }).observe(canvas);

  const place = (solids: readonly CellSolid[], tip: Vector3): void => {
    for (const made of meshes.values()) made.visible = false;
    for (const solid of solids) {
      const { name, pose, heldM } = solid;
      const made = meshes.get(name) ?? solidMesh(solid);
      if (!meshes.has(name)) scene.add(made);
      meshes.set(name, made);
      made.visible = true;
      if (heldM === undefined) made.position.fromArray(pose);
      else made.position.copy(tip).addScaledVector(camera.up, -heldM);
      if (pose.length > 3) made.quaternion.fromArray([...pose], 3);
      else made.quaternion.copy(table.quaternion);
    }
  };
  return {
    element: canvas,
    draw({ joints, solids, fingerGapM }, path) {
      for (const [i, frame] of linkFrames(shape, joints).entries()) {
        const link = links[i];
        if (!link) continue;
        new Matrix4()
          .fromArray(frame.toFloat64Array())
          .decompose(link.position, link.quaternion, link.scale);
      }
      const held = solids.find(({ heldM }) => heldM !== undefined);
      open(fingerGapM ?? held?.widthM ?? OPEN_GAP * shape.tool.fingers[0]);
      place(solids, new Vector3(...tipOf(shape, joints)));
      trace.geometry.dispose();
      trace.geometry = new BufferGeometry().setFromPoints(path.map((at) => new Vector3(...at)));
      render();
    },
  };
}
