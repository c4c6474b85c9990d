import { expect, test } from "vitest";
import { expectLinear } from "../../support/growth.ts";
import { longReply, READERS, UNITS } from "../../support/long-replies.ts";

test.each(UNITS)("%j over and over is read in linear time", (unit) =>
  expectLinear(30_000, (length) => () => READERS.chess(longReply(unit, length))),
);

test("a reply of 500 kB is read to its end", () => {
  const musing = "I could play d2d4, but the bishop on c5 would take it.\n";
  return expectLinear(500_000, (length) => () => {
    expect(READERS.chess(`${musing.repeat(length / musing.length)}Act: ♘c3`)).toBe("b1c3");
  });
});
