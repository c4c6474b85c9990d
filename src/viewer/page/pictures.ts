import type {
  AgentsPicture,
  ChessPicture,
  MazePicture,
  Now,
  Picture,
  QuestionPicture,
  Square,
} from "../view.ts";
import { type Child, html, note, svg } from "./dom.ts";

const GLYPHS: Record<string, string> = { k: "♚", q: "♛", r: "♜", b: "♝", n: "♞", p: "♟\ufe0e" };

const cell = ([y, x]: Square, name: string, inset = 0): SVGElement =>
  svg("rect", {
    x: x + inset,
    y: y + inset,
    width: 1 - 2 * inset,
    height: 1 - 2 * inset,
    rx: inset,
    class: name,
  });
const line = (squares: readonly Square[], name: string): SVGElement =>
  svg("polyline", {
    points: squares.map(([y, x]) => `${x + 0.5},${y + 0.5}`).join(" "),
    class: name,
  });
const text = ([y, x]: Square, content: string, name: string): SVGElement =>
  svg("text", { x: x + 0.5, y: y + 0.5, class: name }, content);

function frame(rows: string[], cols: string[], label: string, shapes: Child[]): SVGElement {
  return svg(
    "svg",
    {
      viewBox: `-0.8 -0.8 ${cols.length + 1.6} ${rows.length + 1.6}`,
      class: "board",
      role: "img",
      "aria-label": label,
    },
    ...rows.map((name, i) => text([i, -0.75], name, "axis")),
    ...cols.map((name, i) => text([-0.75, i], name, "axis")),
    ...shapes,
  );
}

const numbers = (length = 0): string[] => Array.from({ length }, (_, i) => String(i));

const ground = (grid: readonly string[]): SVGElement[] =>
  grid.flatMap((row, y) =>
    row.split("").map((mark, x) => cell([y, x], mark === "#" ? "wall" : "floor", 0.03)),
  );

function maze(picture: MazePicture, taken: readonly Square[]): SVGElement {
  const { grid, arm, object, target, holding, shortest, refused } = picture;
  const [rows, cols] = [numbers(grid.length), numbers(grid[0]?.length)];
  const near = (value: number, count: number): number => Math.max(-1, Math.min(count, value));
  const aim: Square | undefined = refused && [
    near(refused[0], rows.length),
    near(refused[1], cols.length),
  ];
  return frame(rows, cols, `Maze with the arm at ${arm.join(", ")}`, [
    ...ground(grid),
    cell(target, "target", 0.1),
    line(shortest, "shortest"),
    line([...taken, arm], "taken"),
    aim && line([arm, aim], "refused"),
    text(target, "T", "letter"),
    ...(holding ? [] : [cell(object, "object", 0.26), text(object, "O", "letter dark")]),
    svg("circle", {
      cx: arm[1] + 0.5,
      cy: arm[0] + 0.5,
      r: 0.28,
      class: holding ? "arm holding" : "arm",
    }),
    text(arm, "A", "letter light"),
    aim && text(aim, "✕", "cross"),
  ]);
}

function team({ grid, agents, goals, aims, isRefused }: AgentsPicture): SVGElement {
  const label = `Grid with agents at ${agents.map((square) => square.join(", ")).join("; ")}`;
  return frame(numbers(grid.length), numbers(grid[0]?.length), label, [
    ...ground(grid),
    ...goals.flatMap((goal, i) => [cell(goal, "target", 0.1), text(goal, String(i + 1), "letter")]),
    ...agents.map((from, i) => aims[i] && line([from, aims[i]], isRefused ? "refused" : "taken")),
    ...agents.flatMap((square, i) => [
      svg("circle", { cx: square[1] + 0.5, cy: square[0] + 0.5, r: 0.28, class: "arm" }),
      text(square, String(i + 1), "letter light"),
    ]),
  ]);
}

function chess({ ranks, flipped, lastMove, move, isRefused }: ChessPicture): SVGElement {
  const turned = (y: number, x: number): Square => (flipped ? [7 - y, 7 - x] : [y, x]);
  const squaresOf = (uci = ""): Square[] =>
    [...uci.matchAll(/[a-h][1-8]/g)].map(([name]) =>
      turned(8 - Number(name[1]), name.charCodeAt(0) - 97),
    );
  const each = (draw: (square: Square, piece: string) => Child): Child[] =>
    ranks.flatMap((rank, y) => rank.split("").map((piece, x) => draw(turned(y, x), piece)));
  const names = (all: string): string[] => (flipped ? all.split("").reverse() : all.split(""));
  const ends = squaresOf(move);
  const to = ends.at(-1);
  return frame(names("87654321"), names("abcdefgh"), `Chess board: ${ranks.join(" / ")}`, [
    ...each(([y, x]) => cell([y, x], (y + x) % 2 ? "dark-square" : "light-square")),
    ...squaresOf(lastMove).map((square) => cell(square, "last")),
    !isRefused && line(ends, "taken"),
    ...each((square, piece) => {
      const glyph = GLYPHS[piece.toLowerCase()];
      return (
        glyph && text(square, glyph, piece === piece.toLowerCase() ? "piece black" : "piece white")
      );
    }),
    ...(isRefused && to ? [line(ends, "refused"), text(to, "✕", "cross")] : []),
  ]);
}

function question({ text: asked, right, given }: QuestionPicture): Child[] {
  const mark =
    given === right
      ? `✓ ${right} is right.`
      : `✕ It answered ${given ?? "nothing"}; ${right} is right.`;
  return [html("pre", { class: "question" }, asked), note(mark)];
}

function shapesOf(picture: Picture, earlier: readonly Picture[]): Child[] {
  if (picture.kind === "question") return question(picture);
  if (picture.kind === "agents")
    return [
      team(picture),
      note("Discs: agents. Squares: their goals. Lines: this step's moves, dashed if refused."),
    ];
  if (picture.kind === "chess")
    return [chess(picture), note("Shaded: the opponent's move. Line: this move. ✕: refused.")];
  const taken = earlier.flatMap((before) => (before.kind === "maze" ? [before.arm] : []));
  return [
    maze(picture, taken),
    note("Arm, Object, Target. Solid: the path taken. Dotted: a shortest way on. ✕: refused."),
  ];
}

export function drawPicture(picture: Picture, earlier: readonly Picture[] = []): HTMLElement {
  return html("figure", {}, ...shapesOf(picture, earlier));
}

/** From the side and from above, turned so that the side view faces the tip. */
export function drawArm(points: NonNullable<Now["arm"]>): HTMLElement {
  const [tipX = 0, tipY = 0] = points.at(-1) ?? [];
  const reach = Math.hypot(tipX, tipY) || 1;
  const links = (place: (x: number, y: number, z: number) => number[]): SVGElement =>
    svg("polyline", {
      class: "links",
      points: points.map(([x = 0, y = 0, z = 0]) => place(x, y, z).join()).join(" "),
    });
  const views = svg(
    "svg",
    { viewBox: "-0.3 -1 3 1.9", class: "board pose", role: "img", "aria-label": "The arm's pose" },
    links((x, y, z) => [(x * tipX + y * tipY) / reach, 0.3 - z]),
    links((x, y) => [1.8 + x, -y]),
  );
  const tip = points.at(-1)?.map((metres) => (metres * 1000).toFixed(0));
  return html(
    "figure",
    {},
    views,
    note(`From the side and from above. Tip at ${tip?.join(", ")} mm.`),
  );
}
