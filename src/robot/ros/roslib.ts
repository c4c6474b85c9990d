/** The little of roslib that is used. Its own types do not resolve under Node's module rules. */
import * as roslib from "roslib";
import { WebSocket } from "ws";

export interface Ros {
  readonly isConnected: boolean;
  /** Resolves when the attempt has begun. */
  connect(url: string): Promise<void>;
  /** Besides `error` and `close`, each request's id is an event, for the replies to it. */
  on<Event>(event: string, listener: (event: Event) => void): void;
  removeAllListeners(event: string): void;
  callOnConnection(message: object): void;
  close(): void;
}

export interface Topic<Message> {
  subscribe(listener: (message: Message) => void): void;
  unsubscribe(listener: (message: Message) => void): void;
  advertise(): void;
  publish(message: Message): void;
}

interface Transport {
  emit(event: string, value: unknown): void;
  handleRawMessage(text: string): void;
}

const library = roslib as unknown as {
  readonly AbstractTransport: new () => Transport;
  readonly Ros: new (options: { transportFactory(url: string): Promise<Transport> }) => Ros;
  readonly Topic: new <Message>(options: {
    ros: Ros;
    name: string;
    messageType: string;
    reconnect_on_close: boolean;
  }) => Topic<Message>;
  readonly GoalStatus: Readonly<Record<"STATUS_SUCCEEDED" | "STATUS_CANCELED", number>>;
};

export const { Topic, GoalStatus } = library;

const SOCKET_OPTIONS = { closeTimeout: 500, maxPayload: 1 << 20, perMessageDeflate: false };

/** roslib's own sockets keep a process alive for 30 s or more when the network has gone. */
class SocketTransport extends library.AbstractTransport {
  readonly #socket: WebSocket;

  constructor(url: string) {
    super();
    this.#socket = new WebSocket(url, SOCKET_OPTIONS);
    for (const event of ["open", "close", "error"])
      this.#socket.on(event, (value: unknown) => this.emit(event, value));
    this.#socket.on("message", (bytes: Buffer) => this.handleRawMessage(bytes.toString()));
  }

  send(message: object): void {
    this.#socket.send(JSON.stringify(message));
  }

  close(): void {
    this.#socket.close();
  }
}

/** It can connect once. */
export function newRos(): Ros {
  return new library.Ros({ transportFactory: async (url) => new SocketTransport(url) });
}
