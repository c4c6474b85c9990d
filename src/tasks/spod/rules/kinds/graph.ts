import { at } from "../../../../core/errors.ts";
import type { Random } from "../../../../core/random.ts";
import { type Edge, neighboursOf, shortestPaths } from "../formulas.ts";
import { type Kind, named } from "../kind.ts";

/** None is an option's letter or a compass point. */
export const NODES = "FGHJKLMPQRTUVXY".split("");
const FEWEST_NODES = 5;
const MOVED_EDGES = 3;

interface Query {
  readonly nodes: readonly string[];
  readonly from: string;
  readonly to: string;
}

const spellEdge = (ends: readonly string[]): string => ends.toSorted().join("-");
const readEdge = (text: string): Edge => [at(text, 0), at(text, 2)];

/** Sorted, as in the paper, so that their order says nothing about the path. */
function grown(
  edges: readonly string[],
  count: number,
  { nodes }: Query,
  random: Random,
): string[] {
  const all = new Set(edges);
  while (all.size < count) all.add(spellEdge(random.sample(nodes, 2)));
  return [...all].sort();
}

export const shortestPath: Kind<Query, string[]> = {
  rules:
    "Each link joins two nodes and can be used both ways. A path lists its nodes in order, and the shortest has the fewest links.",
  openings: named(NODES),
  words: NODES.flatMap((a, i) =>
    NODES.slice(i + 1).map((b) => ({ text: ` ${a}-${b}`, parts: [a, b] })),
  ),
  scene(random) {
    const nodes = NODES.slice(0, random.int(FEWEST_NODES, NODES.length));
    const ends = random.sample(nodes, 2);
    return { nodes, from: at(ends, 0), to: at(ends, 1) };
  },
  move(query, random) {
    const order = random.sample(query.nodes, query.nodes.length);
    const tree = order.slice(1).map((node, i) => spellEdge([node, at(order, random.int(0, i))]));
    return grown(tree, tree.length + random.int(0, Math.floor(order.length / 2)), query, random);
  },
  // Siblings keep most links, so a wrong option is a longer path, or one that lacks a link or two.
  vary: (edges, random, query) =>
    grown(random.sample(edges, edges.length - MOVED_EDGES), edges.length, query, random),
  answer({ nodes, from, to }, edges) {
    // A question does not show a node with no link, so it could be asked in both splits.
    if (!nodes.every((node) => edges.some((edge) => edge.includes(node)))) return undefined;
    const [path, rival] = shortestPaths(edges.map(readEdge), from, to);
    return path && !rival && path.length > 2 ? path.join(" ") : undefined;
  },
  wordings({ from, to }, edges) {
    const links = edges.join(" ");
    return [
      `The links are ${links}. Which is the shortest path from ${from} to ${to}?`,
      `Roads join the towns ${links}. Which route from ${from} to ${to} takes the fewest roads?`,
      `A network has the cables ${links}. A message must go from ${from} to ${to} in the fewest hops. Which way does it take?`,
      `Corridors join the rooms ${links}. What is the shortest way from ${from} to ${to}?`,
    ];
  },
  work({ from, to }, spelled, sheet) {
    const edges = spelled.map(readEdge);
    // A search from the goal leaves each node's next hop, so that the path reads forward.
    const nextHop = new Map([[to, to]]);
    for (const node of nextHop.keys()) {
      const found = neighboursOf(edges, node).filter((other) => !nextHop.has(other));
      if (found.length > 0) sheet.note(`${node} reaches ${found.join(" ")}`);
      for (const other of found) nextHop.set(other, node);
      if (nextHop.has(from)) break;
    }
    const path = [from];
    for (let node = from; node !== to; ) path.push((node = nextHop.get(node) ?? to));
    return { observed: `from ${from} to ${to}`, result: path.join(" ") };
  },
  holds(step, question) {
    const [node = "", reached] = step.split(" reaches ");
    return (
      reached?.split(" ").every((other) => question.includes(` ${spellEdge([node, other])}`)) ??
      false
    );
  },
};
