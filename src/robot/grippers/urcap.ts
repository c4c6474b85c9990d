/**
 * The text socket of Robotiq's URCap. `GET OBJ` is answered by `OBJ 3`, and `SET POS 255 GTO 1` by
 * `ack`. Replies have no reliable ending, so one request is out at a time.
 */
import { once } from "node:events";
import { connectTo, type Registers } from "./registers.ts";

const URCAP_PORT = 63_352;
const REPLY_TIMEOUT_MS = 1000;

export async function openUrcap(address: string): Promise<Registers> {
  const { socket, place } = await connectTo(address, URCAP_PORT);
  const ended = new AbortController();
  socket.setEncoding("latin1");
  socket.on("error", (error) => ended.abort(error));
  socket.on("close", () => ended.abort(new Error("the connection was closed")));

  async function ask(request: string, expected: RegExp): Promise<string> {
    const timer = setTimeout(() => ended.abort(new Error("Timed out")), REPLY_TIMEOUT_MS);
    try {
      socket.write(`${request}\n`);
      let reply = "";
      while (reply === "") reply = String((await once(socket, "data", ended))[0]).trim();
      if (expected.test(reply)) return reply;
      // The URCap answers `?` while it sees no gripper.
      throw new Error(`${request} was answered by ${JSON.stringify(reply.slice(0, 40))}`);
    } catch (error) {
      throw ended.signal.reason ?? error;
    } finally {
      clearTimeout(timer);
    }
  }
  const get = async (name: string): Promise<number> =>
    Number((await ask(`GET ${name}`, new RegExp(`^${name} \\d{1,3}$`))).slice(name.length));

  return {
    place,
    // These are not read at one instant. The echo goes first, so `object` is never the older.
    read: async () => ({
      echo: await get("PRE"),
      isGoing: (await get("GTO")) === 1,
      object: await get("OBJ"),
      stage: await get("STA"),
      fault: (await get("FLT")) & 0x0f,
    }),
    async write(command) {
      const values =
        "active" in command
          ? `ACT ${Number(command.active)} GTO 0 ATR 0`
          : `POS ${command.position} SPE ${command.speed} FOR ${command.force} GTO 1`;
      await ask(`SET ${values}`, /^ack$/);
    },
    close: async () => void socket.destroy(),
  };
}
