/** What the reader is looking at. It lives in the address, so a link or a reload keeps it. */

export interface Place {
  readonly run?: number | undefined;
  readonly episode?: number | undefined;
  /** Left out, the episode's end. */
  readonly step?: number | undefined;
  readonly filter?: string | undefined;
}

function fromAddress(): Place {
  const given = new URLSearchParams(location.hash.slice(1));
  const whole = (key: string): number | undefined =>
    /^\d+$/.test(given.get(key) ?? "") ? Number(given.get(key)) : undefined;
  const filter = given.get("filter") ?? undefined;
  return { run: whole("run"), episode: whole("episode"), step: whole("step"), filter };
}

let current = fromAddress();
let listener: (isJump: boolean) => void = () => {};

export const here = (): Place => current;

export function linkTo({ run, episode, step, filter }: Place): string {
  const parts = Object.entries({
    run: run || undefined,
    episode,
    step,
    filter: filter || undefined,
  });
  const given = parts.flatMap(([key, value]) => (value === undefined ? [] : [[key, `${value}`]]));
  return `#${new URLSearchParams(given).toString()}`;
}

/** Steps are too many to keep in the history. A jump also brings its target into view. */
export function go(change: Place, isJump = false): void {
  current = { ...current, ...change };
  history.replaceState(null, "", linkTo(current));
  listener(isJump);
}

export function onMove(show: typeof listener): void {
  listener = show;
  addEventListener("hashchange", () => {
    current = fromAddress();
    show(true);
  });
}
