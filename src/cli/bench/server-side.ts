import { once } from "node:events";
import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";
import { Fault, messageOf } from "../../core/errors.ts";
import { type ServerProcess, startLlamaServer } from "./llama-server.ts";
import type { Referee } from "./referee.ts";
import { type Ask, askingLane, joined, type Side, type Stage } from "./side.ts";
import type { ServerTuning } from "./tunings.ts";

/** What either endpoint answers. */
interface Answer {
  readonly content?: string;
  readonly stop_type?: string;
  readonly choices?: { finish_reason: string; message: { content: string | null } }[];
}

/** The shortest chain of samplers that is greedy. */
const GREEDY = { temperature: 0, top_k: 1, samplers: ["top_k"] };

const layersOn = (device: Stage["device"]): number => (device === "cpu" ? 0 : 999);

/** `options` are flags without their dashes. One that is true takes no value. */
export function startServerOn(
  program: string,
  { file, device, contextSize }: Stage,
  slots: number,
  options: object = {},
): Promise<ServerProcess> {
  const flags = {
    ...options,
    model: file,
    parallel: slots,
    "ctx-size": contextSize * slots,
    "n-gpu-layers": layersOn(device),
    "reasoning-format": "none",
    "swa-full": true,
    verbosity: 1,
  };
  const args = Object.entries<unknown>(flags).flatMap(([key, value]) =>
    value === true ? `--${key}` : [`--${key}`, String(value)],
  );
  return startLlamaServer(program, args);
}

/**
 * A plain HTTP loop on kept-alive connections. Each episode keeps its slot, and so its cache. For
 * the `completion` endpoint SODA's own code makes the tokens, which spares the server its template.
 */
export function serverSide(
  program: string,
  stage: Stage,
  { parallel, processes, endpoint, ...flags }: ServerTuning,
  referee: Pick<Referee, "promptTokens">,
  signal: AbortSignal,
): Promise<Side> {
  const drafter = flags["spec-type"] === "draft-simple" && {
    "spec-draft-model": stage.draftFile,
    "spec-draft-ngl": layersOn(stage.device),
  };
  return joined({ parallel, processes }, async (slots) => {
    const server = await startServerOn(program, stage, slots, { ...flags, ...drafter });
    const agent = new Agent({ keepAlive: true, timeout: 2000 });
    const post = async (path: string, body: object): Promise<Answer> => {
      const headers = { "content-type": "application/json" };
      const call = request(server.url + path, { method: "POST", agent, headers });
      try {
        const [response] = await once(call.end(JSON.stringify(body)), "response");
        return (await json(response)) as Answer;
      } catch (error) {
        signal.throwIfAborted();
        throw new Fault(`llama-server did not answer: ${messageOf(error)}`);
      }
    };
    const askAt =
      (slot: number): Ask =>
      async ({ prompt }, maxTokens) => {
        const body = { ...GREEDY, max_tokens: maxTokens, cache_prompt: true, id_slot: slot };
        const answer = await (endpoint === "completion"
          ? post("/completion", {
              ...body,
              prompt: referee.promptTokens(prompt),
              response_fields: ["content", "stop_type"],
            })
          : post("/v1/chat/completions", { ...body, messages: prompt }));
        const [choice] = answer.choices ?? [];
        const text = choice ? (choice.message.content ?? "") : answer.content;
        if (text === undefined)
          throw new Fault(`llama-server answered ${JSON.stringify(answer).slice(0, 200)}`);
        return { text, isCut: choice?.finish_reason === "length" || answer.stop_type === "limit" };
      };
    return {
      lanes: Array.from({ length: slots }, (_, slot) => askingLane(askAt(slot), signal)),
      close: () => (agent.destroy(), server.close()),
    };
  });
}
