import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer, type Socket } from "node:net";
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

type Line = { write(bytes: Uint8Array | string): void };
type OnData = (bytes: Buffer, line: Line) => void;

/** The far end of a pseudo-terminal. */
async function serialEnd(onData: OnData) {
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
  serial.on("data", (bytes) =>
    onData(bytes, { write: (out) => serial.isOpen && serial.write(out) }),
  );
  onTestFinished(async () => {
    await new Promise((resolve) => serial.close(resolve));
    socat.kill();
  });
  return { port, unplug: () => void socat.kill() };
}

/** A server on a free loopback port. */
async function socketEnd(onData: OnData) {
  const sockets: Socket[] = [];
  const server = createServer({ noDelay: true }, (socket) =>
    sockets.push(socket.on("data", (bytes) => onData(bytes, socket)).on("error", () => {})),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const port = `127.0.0.1:${(server.address() as any).port}`;
  const unplug = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(unplug);
  return { port, unplug };
}

/**
 * A 2F-85, reached in the way that a key of `gripper` names. Like the real one, it is slow to echo
 * a command, and keeps a major fault until it is activated again.
 */
export async function fakeGripper(start = {}, way = "port") {
  const gripper = {
    requests: [] as string[],
    replies: [] as string[],
    commands: () => gripper.requests.filter((frame) => /^(09 10|SET)/.test(frame)),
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
    return bytes;
  };
  const obey = (action: number, target: number) => {
    if (action === 1 && !gripper.active && !gripper.jammed) gripper.fault = 0;
    gripper.active = Boolean(action & 1);
    busyReads = action === 1 ? 3 : 0;
    pending = { going: Boolean(action & 8), target };
  };

  const answerFrame = async (frame: Buffer, line: Line) => {
    gripper.requests.push(hex(frame));
    if (gripper.silent || !withCrc([...frame.subarray(0, -2)]).equals(frame)) return;
    if (frame[1] === 16) obey(frame[7], frame[10]);
    const reply = withCrc(
      frame[1] === 16 ? [...frame.subarray(0, 6)] : [9, frame[1], 6, ...status()],
    );
    if (gripper.corrupt-- > 0) reply[4] ^= 0xff;
    gripper.replies.push(hex(reply));
    for (const piece of gripper.split
      ? [reply.subarray(0, 1), reply.subarray(1, 6), reply.subarray(6)]
      : [reply]) {
      line.write(piece);
      if (gripper.split) await setTimeout(8);
    }
  };
  let unread = Buffer.alloc(0);
  const modbus: OnData = (bytes, line) => {
    unread = Buffer.concat([unread, bytes]);
    for (
      let size;
      unread.length >= (size = unread[1] === 16 ? 15 : 8);
      unread = unread.subarray(size)
    ) {
      void answerFrame(unread.subarray(0, size), line);
    }
  };

  /** The URCap keeps what was last set, and the gripper moves on between one GET and the next. */
  const variables: Record<string, number> = { ACT: Number(gripper.active), GTO: 0, POS: 0 };
  const urcap: OnData = (bytes, line) => {
    const request = bytes.toString().trim();
    gripper.requests.push(request);
    if (gripper.silent) return;
    const [verb, ...words] = request.split(" ");
    if (verb === "SET") {
      for (let i = 0; i < words.length; i += 2) variables[words[i]] = Number(words[i + 1]);
      obey(variables.ACT | (variables.GTO << 3), variables.POS);
      return line.write("ack");
    }
    const [flags, , fault, PRE] = status();
    const FLT = String(fault & 0x0f).padStart(2, "0");
    const values: any = { GTO: (flags >> 3) & 1, STA: (flags >> 4) & 3, OBJ: flags >> 6, FLT, PRE };
    line.write(`${words[0]} ${gripper.corrupt-- > 0 ? "?" : values[words[0]]}\n`);
  };

  const end = way === "port" ? serialEnd(modbus) : socketEnd(way === "urcap" ? urcap : modbus);
  return Object.assign(gripper, await end);
}
