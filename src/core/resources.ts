interface Closable {
  close?(): void | Promise<void>;
}

/** Things that were opened, to be closed in reverse order. */
export class Resources {
  readonly #opened: Closable[] = [];

  keep<Resource extends Closable>(resource: Resource): Resource {
    this.#opened.unshift(resource);
    return resource;
  }

  async close(): Promise<void> {
    for (const resource of this.#opened.splice(0)) await resource.close?.();
  }
}
