/**
 * `--watch`: one address for the runs of a command, one after another. The page asks for what it
 * shows, so nothing is ever queued for a slow browser.
 */

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError, messageOf } from "../core/errors.ts";
import type { Sink } from "../runs/events.ts";
import type { Observer } from "../runs/runtime.ts";
import type { Supervisor } from "../runs/supervisor.ts";
import { pageHtml } from "./html.ts";
import { LiveRun } from "./live-run.ts";
import type { LastWord, Now } from "./view.ts";

/** A page that has stopped reading must not hold the command up. */
const LAST_WORD_MS = 2000;
const STOPPER = "the live page";

function send(response: ServerResponse, status: number, type: string, body: string): void {
  response
    .writeHead(status, {
      "content-type": `${type}; charset=utf-8`,
      "cache-control": "no-store",
      "x-frame-options": "DENY",
      "x-content-type-options": "nosniff",
    })
    .end(body);
}

const sendJson = (response: ServerResponse, value: object): void =>
  send(response, 200, "application/json", JSON.stringify(value));

export class LiveServer {
  readonly #server = createServer((request, response) => {
    this.#answer(request, response).catch((error: unknown) =>
      send(response, 500, "text/plain", messageOf(error)),
    );
  });
  /** Other pages cannot guess it, and so can neither read nor stop the run. */
  readonly #secret = randomUUID();
  /** Requests that are answered at the end, since a tab in the background has no timers to ask by. */
  readonly #waiting = new Set<ServerResponse>();
  #supervisor: Supervisor | undefined;
  #run: LiveRun | undefined;
  #isStopped = false;
  /** What to tell the reader, once the command has ended. */
  #advice: readonly string[] | undefined;

  static async listen(port: number): Promise<LiveServer> {
    const live = new LiveServer();
    await once(live.#server.listen(port, "127.0.0.1"), "listening").catch((error: unknown) => {
      throw new InputError(`--watch-port: ${messageOf(error)}`);
    });
    // However a command ends, its page must not keep it alive.
    live.#server.unref().on("connection", (socket) => socket.unref());
    return live;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/${this.#secret}/`;
  }

  /** Shows a run from the time that it begins. A stop between two runs stops the second. */
  observe(supervisor: Supervisor, emit: Sink): Observer {
    this.#supervisor = supervisor;
    if (this.#isStopped) supervisor.stop(STOPPER);
    let run: LiveRun | undefined;
    return {
      sink: (event) => run?.sink(event),
      follow: (session) => ({
        forget: () => session.forget(),
        complete: (request) => run?.complete(session, request) ?? session.complete(request),
      }),
      begin: async (open, playing) => {
        const isFirst = !this.#run;
        this.#run = run = await LiveRun.of(open, playing, supervisor);
        if (isFirst) emit({ type: "watch", url: this.url });
      },
      close: async () => {},
    };
  }

  /** Tells the open pages that no run follows. It goes on serving until it is closed. */
  async end(advice: readonly string[] = []): Promise<void> {
    this.#advice = advice;
    if (!this.#run || this.#waiting.size === 0) return;
    const word = await this.#lastWord(this.#run);
    const patience = new AbortController();
    const sent = [...this.#waiting].map((response) => {
      sendJson(response, word);
      return finished(response);
    });
    await Promise.race([
      Promise.allSettled(sent),
      sleep(LAST_WORD_MS, 0, { signal: patience.signal }).catch(() => {}),
    ]);
    patience.abort();
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  #now(run: LiveRun): Now {
    const now = run.now(this.#advice !== undefined);
    return { ...now, notices: [...(this.#advice ?? []), ...now.notices] };
  }

  async #lastWord(run: LiveRun): Promise<LastWord> {
    return { now: this.#now(run), view: await run.view() };
  }

  async #answer(
    { method, url, headers }: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    const say = (status: number, text: string): void => send(response, status, "text/plain", text);
    const [, secret, path] = (url ?? "").replace(/\?.*/, "").split("/");
    const isOurs =
      secret === this.#secret &&
      /^(127\.0\.0\.1|localhost)(:\d+)?$/.test(headers.host ?? "") &&
      (headers.origin === undefined || headers.origin === `http://${headers.host}`);
    if (!isOurs) return say(403, "Open the address that the run printed.");
    // The page's own requests are relative to the last slash.
    if (path === undefined) return void response.writeHead(308, { location: `/${secret}/` }).end();
    if (path === "stop" && method === "POST") {
      this.#isStopped = true;
      this.#supervisor?.stop(STOPPER);
      return say(200, "Stopping");
    }
    const run = this.#run;
    if (!run) return say(503, "The run is starting.");
    if (path === "now") return sendJson(response, this.#now(run));
    if (path === "view") return sendJson(response, await run.view());
    if (path === "end" && this.#advice) return sendJson(response, await this.#lastWord(run));
    if (path === "end")
      return void this.#waiting.add(response.once("close", () => this.#waiting.delete(response)));
    if (path !== "") return say(404, "No such page.");
    send(response, 200, "text/html", pageHtml({ runs: [await run.view()], isLive: true }));
  }
}
