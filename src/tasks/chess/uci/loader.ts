import { at } from "../../../core/errors.ts";
import type { LanguageModel, ModelSession } from "../../../core/model.ts";
import { mismatchNotices, type OpenOptions, openModel } from "../../../llm/open.ts";
import { BUNDLED_MODEL, longestPrompt } from "../model.ts";
import { chessWorld } from "../rules/world.ts";
import type { UciSettings } from "./settings.ts";

/** Loads the model when it is first needed, and again only after an option that it depends on. */
export class ModelLoader {
  readonly #options: OpenOptions;
  readonly #note: (text: string) => void;
  #loaded: { readonly key: string; readonly model: Promise<LanguageModel> } | undefined;

  constructor(options: OpenOptions, note: (text: string) => void) {
    this.#options = options;
    this.#note = note;
  }

  async session(settings: UciSettings): Promise<ModelSession> {
    const { model = BUNDLED_MODEL, threads, guard, maxTokens } = settings;
    const key = JSON.stringify([model, threads, guard, maxTokens]);
    if (this.#loaded?.key !== key)
      this.#loaded = { key, model: this.#load({ ...settings, model }) };
    return at((await this.#loaded.model).sessions, 0);
  }

  async close(): Promise<void> {
    const model = await this.#loaded?.model;
    // This waits for the pass of an aborted request to end.
    await model?.sessions[0]?.forget();
    await model?.close();
  }

  async #load(settings: UciSettings): Promise<LanguageModel> {
    await this.close();
    const model = await openModel(settings, longestPrompt(settings), 1, this.#options);
    for (const notice of [...model.notices, ...mismatchNotices(model.info, chessWorld(settings))])
      this.#note(notice);
    return model;
  }
}
