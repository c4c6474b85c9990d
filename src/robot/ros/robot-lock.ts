import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { InputError } from "../../core/errors.ts";

/**
 * Holds a name in Linux's abstract socket namespace. The kernel frees it when the process dies,
 * so there is never a stale lock to clear. Resolves to the way to let go.
 */
export async function lockRobot(identity: string): Promise<() => void> {
  if (process.platform !== "linux")
    throw new InputError("a real arm can be driven only from Linux");
  const name = `\0soda-robot-${createHash("sha256").update(identity).digest("hex")}`;
  const server = createServer((socket) => socket.destroy())
    .listen(name)
    .unref();
  await once(server, "listening").catch((error: NodeJS.ErrnoException) => {
    throw error.code === "EADDRINUSE"
      ? new InputError("another process on this machine holds this robot")
      : error;
  });
  return () => server.close();
}
