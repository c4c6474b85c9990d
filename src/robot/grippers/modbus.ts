/** Modbus RTU: on a serial port, or as the RS485 URCap forwards a UR's tool port over TCP. */
import { createRequire } from "node:module";
import { setTimeout } from "node:timers/promises";
import type { ModbusRTU } from "modbus-serial/ModbusRTU.js";
import { Fault, messageOf } from "../../core/errors.ts";
import type { GripperModel } from "./models.ts";
import { type Command, connectTo, type Registers, type Status } from "./registers.ts";

const [SLAVE, COMMAND_REGISTER, STATUS_REGISTER] = [9, 0x03e8, 0x07d0];
const [ACTIVATE, GO_TO] = [0x01, 0x08];
const TOOL_TCP_PORT = 54_321;
const REPLY_TIMEOUT_MS = 250;
/** The manuals ask for this between requests. */
const GAP_MS = 5;
const READ_TRIES = 3;

const newBus = (): ModbusRTU => new (createRequire(import.meta.url)("modbus-serial"))();

function statusOf(bytes: Buffer): Status {
  const flags = bytes.readUInt8(0);
  return {
    stage: flags & ACTIVATE ? (flags >> 4) & 3 : 0,
    isGoing: (flags & GO_TO) !== 0,
    object: flags >> 6,
    fault: bytes.readUInt8(2) & 0x0f,
    echo: bytes.readUInt8(3),
  };
}

function bytesOf(command: Command): number[] {
  return "active" in command
    ? [command.active ? ACTIVATE : 0, 0, 0, 0, 0, 0]
    : [ACTIVATE | GO_TO, 0, 0, command.position, command.speed, command.force];
}

function registersOn(
  bus: ModbusRTU,
  { statusIn }: GripperModel,
  place: string,
  close: () => Promise<void>,
): Registers {
  let failure: unknown;
  bus.on("error", (error) => (failure ??= error));
  bus.setID(SLAVE);
  // modbus-serial's time-outs are plain objects, not Errors.
  const fail = (error: unknown): never => {
    throw new Error(((failure ?? error) as { message?: string }).message ?? String(error));
  };
  const read = async (triesLeft: number): Promise<Status> => {
    await setTimeout(GAP_MS);
    bus.setTimeout(REPLY_TIMEOUT_MS);
    return bus[`read${statusIn}`](STATUS_REGISTER, 3).then(
      ({ buffer }) => statusOf(buffer),
      (error: unknown) => (triesLeft > 1 ? read(triesLeft - 1) : fail(error)),
    );
  };
  return {
    place,
    read: () => read(READ_TRIES),
    async write(command) {
      await setTimeout(GAP_MS);
      // It is sent only once, so it gets as long as all the tries of a read.
      bus.setTimeout(READ_TRIES * REPLY_TIMEOUT_MS);
      await bus.writeRegisters(COMMAND_REGISTER, Buffer.from(bytesOf(command))).catch(fail);
    },
    close,
  };
}

export async function openSerialPort(port: string, model: GripperModel): Promise<Registers> {
  const bus = newBus();
  await bus.connectRTUBuffered(port, { baudRate: 115_200 }).catch((error: unknown) => {
    throw new Fault(`cannot open the gripper's port ${port}: ${messageOf(error)}`);
  });
  return registersOn(bus, model, port, async () => {
    if (bus.isOpen) await new Promise((resolve) => bus.close(resolve));
  });
}

export async function openToolPort(address: string, model: GripperModel): Promise<Registers> {
  const { socket, place } = await connectTo(address, TOOL_TCP_PORT);
  const bus = newBus();
  // "Telnet" is modbus-serial's name for bare RTU frames on a socket.
  await bus.linkTelnet(socket, {});
  return registersOn(bus, model, place, async () => void socket.destroy());
}
