/** Where an arm's links are. */
import type { CellShape, CellState, Frame, Point } from "../../../core/cell.ts";

export interface CellView {
  readonly element: HTMLElement;
  /** `path` is the way that the fingertips have come. */
  draw(state: CellState, path: readonly Point[]): void;
}

export type OpenCell = (shape: CellShape) => CellView;

const matrixOf = ({ x, y, z, position }: Frame): DOMMatrix =>
  new DOMMatrix([...x, 0, ...y, 0, ...z, 0, ...position, 1]);

/** The base's frame, and then each moving link's. */
export function linkFrames({ frames }: CellShape, joints: readonly number[]): DOMMatrix[] {
  let turned = new DOMMatrix();
  const moving = frames.map((frame, i) => {
    const atZero = matrixOf(frame);
    const link = turned.multiply(atZero).rotate(0, 0, ((joints[i] ?? 0) * 180) / Math.PI);
    turned = link.multiply(atZero.inverse());
    return link;
  });
  return [new DOMMatrix(), ...moving];
}

export function pointIn(frame: DOMMatrix | undefined, [x, y, z]: Point): Point {
  const point = new DOMPoint(x, y, z).matrixTransform(frame);
  return [point.x, point.y, point.z];
}

export function tipOf(shape: CellShape, joints: readonly number[]): Point {
  const { body, fingers } = shape.tool;
  return pointIn(linkFrames(shape, joints).at(-1), [0, 0, body[2] + fingers[2]]);
}

export const tipInWords = (tip: Point): string =>
  `Fingertips at ${tip.map((metres) => Math.round(metres * 1000)).join(", ")} mm.`;
