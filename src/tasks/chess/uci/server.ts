import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { messageOf } from "../../../core/errors.ts";
import type { OpenOptions } from "../../../llm/open.ts";
import { UciSession } from "./session.ts";
import type { UciSettings } from "./settings.ts";

/** As UCI asks, unknown words before a command are skipped. */
const COMMAND =
  /(?:^|\s)(uci|debug|isready|setoption|register|ucinewgame|position|go|stop|ponderhit|quit)(?=\s|$)(.*)/;

/** Speaks UCI until `quit` or the end of the input. */
export async function serveUci(
  settings: UciSettings,
  input: Readable,
  write: (line: string) => void,
  backends?: OpenOptions["backends"],
): Promise<void> {
  const session = new UciSession(settings, write, backends ? { backends } : {});
  const lines = createInterface({ input });
  try {
    for await (const line of lines) {
      const [, command, text = ""] = COMMAND.exec(line) ?? [];
      switch (command) {
        case "uci":
        case "isready":
          await session[command]();
          break;
        case "ponderhit":
          session.search?.release();
          break;
        case "stop":
        case "quit":
          session.search?.stop();
          break;
        case "setoption":
        case "ucinewgame":
        case "position":
        case "go":
          await session.finishSearch();
          await session[command](text.trim());
          // A failed search ends the loop, and is thrown below.
          session.search?.done.catch(() => lines.close());
          break;
        default:
      }
      if (command === "quit") break;
    }
    await session.finishSearch();
  } catch (error) {
    // Most hosts hide standard error.
    session.note(`error: ${messageOf(error)}`);
    throw error;
  } finally {
    input.destroy();
    await session.close();
  }
}
