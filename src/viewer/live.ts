/** `--watch`. The page asks for what it shows, so nothing is ever queued for a slow browser. */

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError, messageOf } from "../core/errors.ts";
import type { ModelSession } from "../core/model.ts";
import type { StepRecord } from "../core/rows.ts";
import type { Station } from "../core/station.ts";
import type { RunSummary } from "../records/format.ts";
import { readEpisodes, type StoredEpisode } from "../records/read-episodes.ts";
import type { OpenRun } from "../records/stored-task.ts";
import type { Sink } from "../runs/events.ts";
import type { Observer } from "../runs/runtime.ts";
import type { Supervisor } from "../runs/supervisor.ts";
import { pageHtml } from "./html.ts";
import { RunViewBuilder } from "./run-view.ts";
import type { Now } from "./view.ts";

const LIMITS = { characters: 300_000, rows: 1000, sample: 0 };
const REPLY_CHARACTERS = 8000;
/** Time for a page that is open to fetch the last figures. */
const LINGER_MS = 700;

export class LivePage implements Observer {
  readonly #server = createServer((request, response) => {
    this.#answer(request, response).catch((error: unknown) =>
      response.writeHead(500).end(messageOf(error)),
    );
  });
  /** Other pages cannot guess it, and so can neither read nor stop the run. */
  readonly #secret = randomUUID();
  readonly #supervisor: Supervisor;
  readonly #emit: Sink;
  #shown: { open: OpenRun; builder: RunViewBuilder } | undefined;
  #arm: (() => Now["arm"]) | undefined;
  #step: StepRecord | undefined;
  #reply = "";
  #episodesDone = 0;
  #ending: RunSummary["status"] | undefined;
  #askedAt = -Infinity;

  constructor(supervisor: Supervisor, emit: Sink) {
    this.#emit = emit;
    this.#supervisor = supervisor;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/${this.#secret}/`;
  }

  async listen(port: number): Promise<this> {
    await once(this.#server.listen(port, "127.0.0.1"), "listening").catch((error: unknown) => {
      throw new InputError(`--watch-port: ${messageOf(error)}`);
    });
    return this;
  }

  /** Starts from what the folder already holds. */
  async begin(open: OpenRun, station: Station<unknown, unknown> | undefined): Promise<void> {
    const builder = await RunViewBuilder.of(open, LIMITS);
    for await (const episode of readEpisodes(open.folder)) {
      builder.add(episode);
      this.#episodesDone += 1;
    }
    this.#shown = { open, builder };
    this.#arm = () => station?.outline?.();
    this.#emit({ type: "watch", url: this.url });
  }

  /** The session whose replies the page shows as they are written. */
  follow(session: ModelSession): ModelSession {
    const onText = (piece: string): undefined =>
      void (this.#reply = (this.#reply + piece).slice(-REPLY_CHARACTERS));
    return {
      forget: () => session.forget(),
      complete: (request) => {
        this.#reply = request.prefill ?? "";
        return session.complete({ ...request, onText });
      },
    };
  }

  readonly sink: Sink = (event) => {
    if (event.type === "step") this.#step = event.step;
    if (event.type === "end") this.#ending = event.summary.status;
    if (event.type !== "episode") return;
    const record = event.episode as StoredEpisode["record"];
    this.#shown?.builder.add({ episode: event.episode.episode, record, steps: event.steps });
    this.#episodesDone += 1;
  };

  async close(): Promise<void> {
    if (performance.now() - this.#askedAt < LINGER_MS) await sleep(LINGER_MS);
    this.#server.close().closeAllConnections();
  }

  #now({ task, run }: OpenRun): Now {
    const step = this.#step;
    const { state, request } = this.#supervisor.status;
    const whole = step && { episode: step.episode, record: undefined, steps: [step] };
    return {
      status: `${this.#ending ?? request ?? state}: ${this.#episodesDone} of ${run.plannedEpisodes} episodes`,
      hasEnded: this.#ending !== undefined,
      episodesDone: this.#episodesDone,
      reply: this.#reply || (step?.reply ?? ""),
      picture: whole && task.pictureOf(whole, step),
      arm: this.#arm?.(),
    };
  }

  async #answer(
    { method, url, headers }: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    const send = (status: number, type: string, body: string): void =>
      void response
        .writeHead(status, {
          "content-type": `${type}; charset=utf-8`,
          "cache-control": "no-store",
          "x-frame-options": "DENY",
          "x-content-type-options": "nosniff",
        })
        .end(body);
    const [, secret, path] = (url ?? "").split("/");
    const isOurs =
      secret === this.#secret &&
      /^(127\.0\.0\.1|localhost)(:\d+)?$/.test(headers.host ?? "") &&
      (headers.origin === undefined || headers.origin === `http://${headers.host}`);
    if (!isOurs) return send(403, "text/plain", "Open the address that the run printed.");
    if (path === "stop" && method === "POST") {
      this.#supervisor.stop("the live page");
      return send(200, "text/plain", "Stopping");
    }
    if (!this.#shown) return send(503, "text/plain", "The run is starting.");
    const { open, builder } = this.#shown;
    this.#askedAt = performance.now();
    if (path === "now") return send(200, "application/json", JSON.stringify(this.#now(open)));
    if (path !== "view" && path) return send(404, "text/plain", "No such page.");
    const view = await builder.view();
    if (path) send(200, "application/json", JSON.stringify(view));
    else send(200, "text/html", pageHtml({ runs: [view], isLive: true }));
  }
}
