import TinyQueue from "tinyqueue";
import { at } from "../../core/errors.ts";
import { type City, crossingIndex, type Point, samePoint } from "./city.ts";
import { DIRECTIONS, type Leg, legFrom, move, OPPOSITE, roadToward, roomKm } from "./legs.ts";

/** By crossing: the first leg of the quickest route to one goal. */
interface Signposts {
  readonly direction: Uint8Array;
  readonly km: Uint8Array;
}

/** Quickest routes, by Dijkstra's algorithm. One search from a goal serves every start. */
export class Navigator {
  readonly #city: City;
  readonly #byGoal = new Map<number, Signposts>();

  constructor(city: City) {
    this.#city = city;
  }

  route(from: Point, to: Point): Leg[] {
    const city = this.#city;
    const { direction, km } = this.#byGoal.get(crossingIndex(city, to)) ?? this.#search(to);
    const legs: Leg[] = [];
    for (let here = from; !samePoint(here, to); ) {
      const index = crossingIndex(city, here);
      const leg = legFrom(city, here, at(DIRECTIONS, at(direction, index)), at(km, index));
      legs.push(leg);
      here = move(here, leg);
    }
    return legs;
  }

  /** Whether any quickest route to the goal, from any crossing, turns at this one. */
  isTurnToward(point: Point, goal: Point): boolean {
    return DIRECTIONS.some((direction) => {
      if (roomKm(this.#city, point, direction) === 0) return false;
      const [leg] = this.route(move(point, { direction, km: 1 }), goal);
      return leg?.km === 1 && leg.direction === OPPOSITE[direction];
    });
  }

  #search(goal: Point): Signposts {
    const city = this.#city;
    const count = (city.size + 1) ** 2;
    const times = new Float64Array(count).fill(Number.POSITIVE_INFINITY);
    const posts = { direction: new Uint8Array(count), km: new Uint8Array(count) };
    const queue = new TinyQueue([{ point: goal, time: 0 }], (a, b) => a.time - b.time);
    times[crossingIndex(city, goal)] = 0;
    for (let nearest = queue.pop(); nearest; nearest = queue.pop()) {
      const next = crossingIndex(city, nearest.point);
      if (nearest.time > at(times, next)) continue;
      for (const direction of DIRECTIONS) {
        if (roomKm(city, nearest.point, direction) === 0) continue;
        const point = move(nearest.point, { direction, km: 1 });
        const time = nearest.time + 1 / roadToward(city, point, direction).speed;
        const index = crossingIndex(city, point);
        if (time >= at(times, index)) continue;
        const back = DIRECTIONS.indexOf(OPPOSITE[direction]);
        times[index] = time;
        posts.direction[index] = back;
        posts.km[index] = 1 + (posts.direction[next] === back ? at(posts.km, next) : 0);
        queue.push({ point, time });
      }
    }
    this.#byGoal.set(crossingIndex(city, goal), posts);
    return posts;
  }
}
