import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { SerialPort } from "serialport";
import { onTestFinished, vi } from "vitest";
import { scratch } from "./files.ts";

export const hex = (bytes: Uint8Array) =>
  Buffer.from(bytes)
    .toString("hex")
    .toUpperCase()
    .replace(/..(?!$)/g, "$& ");

/** CRC-16/MODBUS, low byte first. */
function withCrc(bytes: number[]) {
  let crc = 0xffff;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >> 1) ^ 0xa001 : crc >> 1;
  }
  return Buffer.from([...bytes, crc & 0xff, crc >> 8]);
}

/** A 2F-85 at the far end of a pseudo-terminal. Like the real one, it is slow to echo a command. */
export async function fakeGripper(start = {}) {
  const folder = scratch();
  const [port, farEnd] = [join(folder, "near"), join(folder, "far")];
  const socat = spawn(
    "socat",
    [port, farEnd].map((link) => `pty,raw,echo=0,link=${link}`),
  );
  await vi.waitFor(() => {
    if (!existsSync(port) || !existsSync(farEnd))
      throw new Error("socat has not made the terminals");
  }, 10_000);
  const serial = new SerialPort({ path: farEnd, baudRate: 115_200 }).on("error", () => {});
  onTestFinished(async () => {
    await new Promise((resolve) => serial.close(resolve));
    socat.kill();
  });
  const gripper = {
    port,
    unplug: () => socat.kill(),
    requests: [] as string[],
    replies: [] as string[],
    commands: () => gripper.requests.filter((frame) => frame.startsWith("09 10")),
    active: false,
    going: false,
    target: 0,
    objectThere: true,
    jammed: false,
    fault: 0,
    silent: false,
    split: false,
    corrupt: 0,
    ...start,
  };
  let pending: { target: number; going: boolean } | undefined;
  let busyReads = 0;

  const status = () => {
    const { active, going, target, objectThere, jammed, fault } = gripper;
    const busy = busyReads > 0 || jammed;
    const holding = target === 255 && objectThere;
    const fingers = !going || busy ? 0 : holding ? 2 : 3;
    const stage = !active ? 0 : busy && !going ? 1 : 3;
    const bytes = [
      Number(active) | (Number(going) << 3) | (stage << 4) | (fingers << 6),
      0,
      fault,
      target,
      holding ? 0xbd : Math.max(0x0d, target),
      0,
    ];
    busyReads -= 1;
    if (pending) [pending, busyReads] = [void Object.assign(gripper, pending), 2];
    return [9, 3, 6, ...bytes];
  };
  const answer = async (frame: Buffer) => {
    gripper.requests.push(hex(frame));
    if (gripper.silent || !withCrc([...frame.subarray(0, -2)]).equals(frame)) return;
    if (frame[1] === 16) {
      gripper.active = Boolean(frame[7] & 1);
      busyReads = frame[7] === 1 ? 3 : 0;
      pending = { going: Boolean(frame[7] & 8), target: frame[10] };
    }
    const reply = withCrc(frame[1] === 16 ? [...frame.subarray(0, 6)] : status());
    if (gripper.corrupt-- > 0) reply[4] ^= 0xff;
    gripper.replies.push(hex(reply));
    for (const piece of gripper.split
      ? [reply.subarray(0, 1), reply.subarray(1, 6), reply.subarray(6)]
      : [reply]) {
      if (serial.isOpen) serial.write(piece);
      if (gripper.split) await setTimeout(8);
    }
  };
  let unread = Buffer.alloc(0);
  serial.on("data", (bytes: Buffer) => {
    unread = Buffer.concat([unread, bytes]);
    for (
      let size;
      unread.length >= (size = unread[1] === 16 ? 15 : 8);
      unread = unread.subarray(size)
    ) {
      void answer(unread.subarray(0, size));
    }
  });
  return gripper;
}
