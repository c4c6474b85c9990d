import type { Word } from "../../core/teaching/example.ts";
import type { City } from "./city.ts";
import { DIRECTIONS } from "./legs.ts";
import { decideWord, TRACE_WORDS } from "./teacher.ts";
import { azimuthWord, goWord, lengthWord, PHRASES, tenthsWord, wholeKmWord } from "./wording.ts";

const range = (min: number, max: number): number[] =>
  Array.from({ length: max - min + 1 }, (_, i) => min + i);

/** Near numbers share most of these overlapping bands, as they would in a pretrained model. */
function bands(unit: string, value: number, widths: readonly number[], period = 0): string[] {
  return widths.flatMap((width) =>
    [0, width / 2].map((shift) => {
      const shifted = period ? (value + period + shift) % period : value + shift;
      return `${unit} ${width}+${shift} ${Math.floor(shifted / width)}`;
    }),
  );
}

/** POIs and roads share no parts, so a model must learn from sentences where each one lies. */
export function nameWords({ pois, roads }: City): Word[] {
  return [...pois.map(({ name }) => name), ...roads.map(({ name }) => ` ${name}`)].map((text) => ({
    text,
  }));
}

export function cityWords(city: City): Word[] {
  const { setOut, observe, act, ...stages } = TRACE_WORDS;
  const phrases = [...Object.values(PHRASES), ...Object.values(stages), setOut, observe];
  return [
    ...nameWords(city),
    ...phrases.map((text) => ({ text })),
    ...DIRECTIONS.flatMap((direction) =>
      [
        `, ${goWord(direction)}`,
        act + goWord(direction),
        decideWord(direction),
        ` ${direction}`,
      ].map((text) => ({ text })),
    ),
    ...range(-179, 180).map((degrees) => ({
      text: azimuthWord(degrees),
      parts: bands("degrees", degrees, [6, 20, 60, 180], 360),
    })),
    ...range(1, Math.ceil(city.size * Math.SQRT2)).map((km) => ({
      text: wholeKmWord(km),
      parts: bands("km", km, [4, 12]),
    })),
    ...range(0, 9).map((tenths) => ({ text: tenthsWord(tenths) })),
    ...range(1, city.size).map((km) => ({ text: lengthWord(km), parts: bands("km", km, [4, 12]) })),
  ];
}
