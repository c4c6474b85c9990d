import { randomUUID } from "node:crypto";
import { Fault } from "../../core/errors.ts";
import { ANSWER_TIMEOUT_MS, until } from "./link.ts";
import { newRos } from "./roslib.ts";

export interface Reply {
  readonly op: string;
  /** False when `values` is the text of an error. */
  readonly result?: boolean;
  readonly status?: number;
  readonly values: unknown;
}

/** One connection to rosbridge. It is never made again, so nothing old can be sent late. */
export class BridgeSocket {
  readonly ros = newRos();
  /** Why it ended. */
  lost: string | undefined;

  static async open(url: string, timeoutMs: number): Promise<BridgeSocket> {
    const socket = new BridgeSocket();
    const { ros } = socket;
    ros.on("error", ({ message }: { message?: string }) => {
      socket.lost ??= message || "it failed";
    });
    ros.on("close", () => (socket.lost ??= "it was closed"));
    await ros.connect(url);
    await until(timeoutMs, () => ros.isConnected || socket.lost !== undefined);
    if (ros.isConnected) return socket;
    const cause = socket.lost ?? "no answer";
    socket.close();
    throw new Fault(`cannot reach rosbridge at ${url}: ${cause}`);
  }

  /**
   * Returns the way to stop listening. roslib's own `Action` and `Service` keep their listeners
   * for ever, and the first turns an aborted goal's result into prose.
   */
  request(message: object, listener: (reply: Reply) => void): () => void {
    const id = randomUUID();
    this.ros.on(id, listener);
    this.ros.callOnConnection({ ...message, id });
    return () => this.ros.removeAllListeners(id);
  }

  /** Undefined if the service is missing or silent. */
  async call<Response>(service: string, args: object): Promise<Response | undefined> {
    let answer: Reply | undefined;
    const forget = this.request({ op: "call_service", service, args }, (reply) => (answer = reply));
    await until(ANSWER_TIMEOUT_MS, () => answer !== undefined || this.lost !== undefined);
    forget();
    return answer?.result ? (answer.values as Response) : undefined;
  }

  close(): void {
    this.lost ??= "it was closed";
    this.ros.close();
  }
}
