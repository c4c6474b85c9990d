/** What the page is given for a city run. Coordinates are kilometres east and north. */
import type { PageData, Table } from "./view.ts";

interface Place {
  readonly x: number;
  readonly y: number;
}

interface NamedPlace extends Place {
  readonly name: string;
}

export interface CityRoute {
  readonly label: string;
  readonly isRight: boolean;
  readonly ends: readonly NamedPlace[];
  /** Up to the end of the detour, where there is one. The other two go on from there. */
  readonly before: readonly Place[];
  readonly truth: readonly Place[];
  readonly taken: readonly Place[];
  readonly prefill: string;
  readonly reply: string;
}

/** By POI, its x and y as a probe read them. */
export type ProbedPlaces = Readonly<Record<string, readonly number[]>>;

export interface CityView {
  readonly name: string;
  readonly figures: Table;
  readonly tables: readonly Table[];
  readonly size: number;
  readonly roads: readonly { axis: "x" | "y"; at: number; speed: number }[];
  readonly pois: readonly NamedPlace[];
  readonly heldOut: readonly string[];
  readonly probed: Readonly<Record<"model" | "control", ProbedPlaces>> | undefined;
  readonly routes: readonly CityRoute[];
  /** Turns at each crossing, row by row from the south-west. */
  readonly turns: Readonly<Record<"training" | "evaluated", readonly number[]>>;
}

export type CityPageData = PageData & { readonly city?: CityView };
