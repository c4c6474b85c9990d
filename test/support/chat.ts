import { json } from "node:stream/consumers";
import { serve } from "./http.ts";

/** An OpenAI-compatible server that answers with `reply`, or with the last choice of an enum. */
export async function chatServer(reply: (messages: any[]) => string) {
  const requests: any[] = [];
  let hasListed = false;
  const model = await serve(async (request, response) => {
    // The preflight lists the models, tries the run's settings once, and then asks for one token.
    const isFirst = hasListed;
    hasListed = request.method === "GET";
    if (hasListed)
      return response.setHeader("content-type", "application/json").end('{"data":[{"id":"m"}]}');
    const body = (await json(request)) as any;
    const choices = body.response_format?.json_schema.schema.properties.action?.enum;
    const isOpeningCheck = isFirst || body.max_tokens === 1;
    if (!isOpeningCheck) requests.push({ messages: body.messages, choices });
    const content = isOpeningCheck
      ? "x"
      : choices
        ? JSON.stringify({ action: choices.at(-1) })
        : reply(body.messages);
    const usage = { prompt_tokens: JSON.stringify(body.messages).length, completion_tokens: 1 };
    const chunks = [
      { choices: [{ delta: { content } }] },
      { choices: [{ delta: {}, finish_reason: "stop" }], usage },
    ];
    response.setHeader("content-type", "text/event-stream");
    response.end(chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join(""));
  });
  return { model, requests };
}
